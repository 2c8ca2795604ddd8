// What zonal and tabulate share: rows for each zone.
#pragma once

#include "consumers/kept_cells.hpp"
#include "consumers/zones.hpp"
#include "reduce/saved_state.hpp"

namespace rasterproc {

/// What is known so far of one zone. The members mean what those of a Summary do.
class ZoneState {
 public:
  virtual ~ZoneState() = default;

  [[nodiscard]] virtual std::unique_ptr<ZoneState> blank() const = 0;
  /// There is a plane for each value of each layer.
  virtual void add(std::span<const PlaneView> planes, const CellGroup& cells) = 0;
  virtual void sort() {}
  /// `more` is one of its own blank()s.
  virtual void merge(const ZoneState& more) = 0;
  [[nodiscard]] virtual std::uint64_t bytes() const = 0;
  virtual void shrink() {}
  virtual bool end_pass() { return true; }
  /// The numbers from which the zone's rows are made.
  [[nodiscard]] virtual std::vector<double> results() const = 0;

  virtual void save(SavedState& state) = 0;
  virtual void merge_saved(SavedState& state) = 0;
};

class ZoneConsumer : public Consumer {
 public:
  /// Begins a row with the zone's own fields, and returns those to add to.
  using NewRow = std::function<std::vector<FieldValue>&()>;

  ZoneConsumer(ConsumerSetup given, JobContext& context);

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const final;
  [[nodiscard]] bool works_in_parts() const final { return true; }
  [[nodiscard]] bool may_need(const Rect& cells) const final;
  [[nodiscard]] std::uint64_t index_bytes() const final {
    return zones_->bytes() + kept_.most_bytes();
  }

  [[nodiscard]] const Zones& zones() const { return *zones_; }
  [[nodiscard]] KeptCells& kept_cells() const { return kept_; }
  [[nodiscard]] virtual std::unique_ptr<ZoneState> new_state() const = 0;
  /// Returns whether the zone has a valid cell.
  [[nodiscard]] virtual bool add_rows(double key, std::span<const double> results,
                                      const NewRow& new_row) const = 0;

 private:
  std::unique_ptr<const Zones> zones_;
  mutable KeptCells kept_;
};

}  // namespace rasterproc
