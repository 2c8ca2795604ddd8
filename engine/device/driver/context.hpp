#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "core/location.hpp"
#include "device/driver/binary_cache.hpp"
#include "device/driver/discovery.hpp"
#include "device/driver/quirks.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

/// An OpenCL context on one device, and the programs that have been built in it.
class Context {
 public:
  /// Compiled programs are kept in `cache_folder`, unless the driver keeps them itself.
  Context(FoundDevice device, const std::optional<Location>& cache_folder);

  [[nodiscard]] const cl::Context& handle() const { return context_; }
  [[nodiscard]] const cl::Device& device() const { return device_.handle; }
  [[nodiscard]] const DeviceLimits& limits() const { return device_.limits; }
  [[nodiscard]] const Quirks& quirks() const { return quirks_; }

  /// Returns a new kernel object, building the program unless it is cached. If the program does not
  /// compile, throws a kernel error whose message is the compiler's log.
  cl::Kernel kernel_for(const Program& program);

  [[nodiscard]] ErrorTranslator error_translator() { return {messages_, limits().info.name}; }

 private:
  struct CachedProgram {
    std::string source;
    std::string options;
    std::mutex building{};  ///< Blocks only the threads that want this very program.
    cl::Program program{};  ///< Null until a build has succeeded.
  };

  std::optional<std::int64_t> probe_loop_limit();
  std::shared_ptr<CachedProgram> cached(const std::string& source, const std::string& options);
  [[nodiscard]] cl::Program build(const std::string& source, const std::string& options) const;
  [[nodiscard]] cl::Program compile(const std::string& source, const std::string& options) const;

  FoundDevice device_;
  Quirks quirks_;
  DriverMessages messages_;
  cl::Context context_;
  std::optional<BinaryCache> binaries_;
  std::mutex programs_mutex_;
  std::list<std::shared_ptr<CachedProgram>> programs_;  ///< The most recently used comes first.
};

}  // namespace rasterproc
