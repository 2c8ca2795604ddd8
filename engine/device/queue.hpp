#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/pixel_type.hpp"
#include "device/device.hpp"

namespace rasterproc {

/// An array in a device's memory. Its queue reuses the memory once the last copy of this has gone.
struct DeviceArray {
  struct Memory;

  std::shared_ptr<Memory> memory;
  PixelType type = PixelType::int32;
  std::int64_t count = 0;
  std::size_t bytes = 0;  ///< Of the memory, which may have room for more.
};

/// One thread's commands to a device, for work whose next launch depends on what the last has
/// found. They run in order. Other threads' queues run beside it.
///
/// Its programs are written to queue.cl, which says how one source suits GPUs and CPUs.
class Queue {
 public:
  struct Budget {
    std::uint64_t array_bytes = 0;    ///< The most that all arrays may take at once.
    std::uint64_t staging_bytes = 0;  ///< The most that one write() or read() moves.
  };

  Queue(Device& device, const Budget& budget);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Has the launches from now on take their kernels from that source.
  void use_program(const std::string& source);

  /// Doubles if the device has them, and otherwise floats, as queue.cl has it.
  [[nodiscard]] PixelType widest_real() const;

  /// An array whose values are undefined, in memory of that size. Memory is reused only for the
  /// same.
  DeviceArray array(PixelType type, std::int64_t count, std::size_t bytes);
  void fill(const DeviceArray& array, double value);

  /// Gives `use` host memory for `count` values from `first` on, to set them or to look at them.
  void write(const DeviceArray& array, std::int64_t first, std::int64_t count,
             const std::function<void(void*)>& use);
  void read(const DeviceArray& array, std::int64_t first, std::int64_t count,
            const std::function<void(void*)>& use);

  /// Copies all the values of an array from the host's memory, or to it.
  void transfer(const DeviceArray& array, void* values, bool is_upload);
  /// Sets the values of a short array.
  template <typename T>
  void upload(const DeviceArray& array, const std::vector<T>& values) {
    with_type(array.type, [&]<typename Stored>(Stored) {
      transfer(array, std::vector<Stored>(values.begin(), values.end()).data(), true);
    });
  }
  /// The values of a short array.
  template <typename T>
  std::vector<T> download(const DeviceArray& array) {
    return with_type(array.type, [&]<typename Stored>(Stored) {
      std::vector<Stored> values(static_cast<std::size_t>(array.count));
      transfer(array, values.data(), false);
      return std::vector<T>(values.begin(), values.end());
    });
  }

  /// Launches a kernel whose `for_each` has that many items. An argument is an array, or the very
  /// bytes that the kernel takes.
  void launch(const std::string& kernel, std::int64_t items, const auto&... arguments) {
    enqueue(kernel, items, {argument(arguments)...});
  }
  /// The same for a kernel whose last arguments are AGAIN. Returns whether it has called again().
  bool launch_and_ask(const std::string& kernel, std::int64_t items, const auto&... arguments) {
    launch(kernel, items, arguments..., answer_, ++questions_);
    return download<int>(answer_)[0] == questions_;
  }

  /// Launches such a kernel for as long as it calls again().
  void launch_until_done(const std::string& kernel, std::int64_t items, const auto&... arguments) {
    while (launch_and_ask(kernel, items, arguments...)) continue;
  }
  /// The items that give a kernel that many work-groups, for its `for_each_group`.
  std::int64_t groups(const std::string& kernel, std::int64_t count);

  /// Waits for all commands, and adds their times to `usage`.
  void finish(DeviceUsage& usage);

 private:
  struct State;
  struct Argument {
    const DeviceArray* array = nullptr;
    const void* bytes = nullptr;
    std::size_t size = 0;
  };

  static Argument argument(const DeviceArray& array) { return {&array}; }
  static Argument argument(const auto& value) { return {nullptr, &value, sizeof value}; }

  void enqueue(const std::string& kernel, std::int64_t items,
               std::initializer_list<Argument> arguments);

  std::unique_ptr<State> state_;
  DeviceArray answer_;  ///< The number of the last question to which a kernel has said yes.
  int questions_ = 0;
};

/// The text of one of the engine's own OpenCL files, by its name without the extension.
std::string engine_source(std::string_view name);

}  // namespace rasterproc
