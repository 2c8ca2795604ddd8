#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>

#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// The tiles that wait for a visit, in the order of their priorities, of which the least comes
/// first. No two threads visit one tile at once. Any thread may use it.
class Agenda {
 public:
  explicit Agenda(std::int64_t tiles) : entries_(tiles) {}

  /// Asks for a visit with the priority 0, which wake() does not change. Such tiles come in order.
  void list(std::int64_t tile);
  /// Asks for a visit that begins after this call, which comes before work() or from a visit.
  void wake(std::int64_t tile, double priority);
  /// Whether any listed tile still waits.
  [[nodiscard]] bool has_listed() const;

  /// Visits tiles until none waits and no other thread is visiting one, or until a visit throws.
  void work(const std::function<void(std::int64_t tile)>& visit);

 private:
  struct Entry {
    double priority = 0;
    bool waits = false;
    bool is_listed = false;
    bool has_visitor = false;
  };

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Values<Entry> entries_;
  std::set<std::pair<double, std::int64_t>> ready_;  ///< The tiles that wait and have no visitor.
  std::int64_t listed_ = 0;
  int visitors_ = 0;
  bool has_failed_ = false;
};

}  // namespace rasterproc::operations
