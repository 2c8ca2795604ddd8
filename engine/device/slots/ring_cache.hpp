#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "device/slots/slot_ring.hpp"

namespace rasterproc {

/// The rings of small jobs that have finished. To make a ring's queues and pinned memory, and to
/// learn how long its launches take, is many times the work of such a job.
class RingCache {
 public:
  /// One that suits, or null. Lets go of others, until with this job's they are within the ceiling.
  std::unique_ptr<SlotRing> take(const Context& context, const SlotPlan& plan);
  void offer(std::unique_ptr<SlotRing> ring);
  void clear();

 private:
  void shrink_to(std::uint64_t bytes);

  std::mutex mutex_;
  std::list<std::unique_ptr<SlotRing>> rings_;  ///< The latest first.
};

}  // namespace rasterproc
