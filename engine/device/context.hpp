#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "core/schedule.hpp"
#include "device/binary_cache.hpp"
#include "device/discovery.hpp"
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

  /// Runs `action`, and turns an error of OpenCL into one of ours. So too a shortage of memory that
  /// the driver has mentioned only to the context's callback.
  template <typename Action>
  auto calling(const Action& action) {
    try {
      if constexpr (std::is_void_v<decltype(action())>) {
        action();
        heed_notice();
      } else {
        auto result = action();
        heed_notice();
        return result;
      }
    } catch (const cl::Error& error) {
      fail_in_opencl(limits().info.name, error.what(), error.err(), take_notice());
    }
  }

 private:
  static void CL_CALLBACK receive_notice(const char* text, const void* details, std::size_t size,
                                         void* context);
  std::string take_notice();
  void heed_notice();
  [[nodiscard]] cl::Program build(const std::string& source, const std::string& options) const;
  [[nodiscard]] cl::Program compile(const std::string& source, const std::string& options) const;

  FoundDevice device_;
  Quirks quirks_;
  std::mutex notice_mutex_;
  std::string notice_;
  cl::Context context_;
  std::optional<BinaryCache> binaries_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, cl::Program> programs_;
};

}  // namespace rasterproc
