#pragma once

#include <optional>

#include "core/schedule.hpp"
#include "device/binary_cache.hpp"
#include "device/discovery.hpp"
#include "device/notices.hpp"
#include "device/program_cache.hpp"
#include "device/quirks.hpp"

namespace rasterproc {

/// An OpenCL context on one device, and the programs that have been built in it.
class Context {
 public:
  /// Compiled programs are kept in `cache_folder`, unless the driver keeps them itself.
  Context(FoundDevice device, const std::optional<std::filesystem::path>& cache_folder);

  [[nodiscard]] const cl::Context& handle() const { return context_; }
  [[nodiscard]] const cl::Device& device() const { return device_.handle; }
  [[nodiscard]] const DeviceLimits& limits() const { return device_.limits; }
  [[nodiscard]] const Quirks& quirks() const { return quirks_; }

  /// A kernel of the caller's own, from a program that is built once. If the program does not
  /// compile, throws a kernel error whose message is the compiler's log.
  cl::Kernel kernel_for(const Program& program);

  [[nodiscard]] Caller caller() { return {notices_, limits().info.name}; }

 private:
  [[nodiscard]] cl::Program build(const std::string& source, const std::string& options) const;
  [[nodiscard]] cl::Program compile(const std::string& source, const std::string& options) const;

  FoundDevice device_;
  Quirks quirks_;
  Notices notices_;
  cl::Context context_;
  std::optional<BinaryCache> binaries_;
  ProgramCache programs_;
};

}  // namespace rasterproc
