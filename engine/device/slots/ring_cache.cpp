#include "device/slots/ring_cache.hpp"

#include <algorithm>

namespace rasterproc {
namespace {

constexpr std::uint64_t most_spare_bytes = 64 * mib;
constexpr std::size_t most_spare_rings = 16;

/// Private memory is the driver's, whether or not a ring lives.
std::uint64_t held_bytes(const SlotRing& ring) {
  return ring.bill().device_total - ring.bill().private_memory;
}

}  // namespace

std::unique_ptr<SlotRing> RingCache::take(const Context& context, const SlotPlan& plan) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      rings_, [&](const auto& ring) { return &ring->context() == &context && ring->suits(plan); });
  std::unique_ptr<SlotRing> ring;
  if (found != rings_.end()) {
    ring = std::move(*found);
    rings_.erase(found);
  }
  shrink_to(plan.ceiling_bytes - std::min(plan.ceiling_bytes, plan.bill.device_total));
  return ring;
}

void RingCache::offer(std::unique_ptr<SlotRing> ring) {
  if (held_bytes(*ring) > most_spare_bytes / 2) return;
  const std::scoped_lock lock(mutex_);
  rings_.push_front(std::move(ring));
  if (rings_.size() > most_spare_rings) rings_.pop_back();
  shrink_to(most_spare_bytes);
}

void RingCache::clear() {
  const std::scoped_lock lock(mutex_);
  rings_.clear();
}

void RingCache::shrink_to(std::uint64_t bytes) {
  std::uint64_t total = 0;
  rings_.remove_if([&](const auto& ring) { return (total += held_bytes(*ring)) > bytes; });
}

}  // namespace rasterproc
