#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace rasterproc {

/// Calls `action` for 0 to `count - 1`, with the help of any idle threads. Unless one of the calls
/// throws, all are made, even if the pipeline round them is being cancelled.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& action);

/// Calls what may be the caller's code. If that uses TBB and waits, its thread must not take up
/// another stage of the job meanwhile, which might wait for a lock that the thread holds.
void isolated(const std::function<void()>& action);

/// Work that idle threads may take up, and that may never be done.
class BackgroundTasks {
 public:
  BackgroundTasks();
  /// Drops those that have not begun, and waits for the others.
  ~BackgroundTasks();

  /// The errand must not throw.
  void start(std::function<void()> task);

 private:
  struct Group;
  std::unique_ptr<Group> group_;
};

}  // namespace rasterproc
