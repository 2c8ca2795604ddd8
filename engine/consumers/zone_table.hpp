#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "consumers/zone_consumer.hpp"

namespace rasterproc {

/// Adds up the cells of each zone, and writes the zones' rows in order.
///
/// A feature's state goes once its last block has come. If the states still outgrow the allowance,
/// they are shrunk, and then the zones with the higher keys are left for later. So a batch of zones
/// takes one pass, and more for the zones that ask for those, and there may be several batches.
class ZoneTable final : public Reducer {
 public:
  ZoneTable(const ZoneConsumer& consumer, ConsumerRun run);

  [[nodiscard]] const Raster& raster() const override { return run_.raster; }
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;
  [[nodiscard]] BlockSet restored() const override { return unneeded_; }
  bool next_pass() override;
  [[nodiscard]] Measurement measurement() override;
  bool take(const Measurement& merged) override;

 private:
  /// Where a zone's results lie.
  struct Finished {
    double key;
    std::size_t first;
    std::size_t count;
  };
  using States = std::map<double, std::unique_ptr<ZoneState>>;

  [[nodiscard]] bool is_wanted(double key) const;
  void begin_pass();
  [[nodiscard]] std::unique_ptr<ZoneState> blank_for(double key);
  void add_kept(const KeptCells::Block& zones, std::span<const PlaneView> planes);
  void add_zones(const Rect& cells, std::span<const PlaneView> planes);
  void absorb(double key, std::unique_ptr<ZoneState> more);
  States::iterator end_pass_of(States::iterator zone);
  void end_pass();
  [[nodiscard]] std::uint64_t bytes() const;
  void make_room();
  void leave_upper_half();
  void write_batch();

  const ZoneConsumer& consumer_;
  ConsumerRun run_;
  BlockSet unneeded_;
  std::mutex mutex_;              ///< Guards all that follows during a sweep.
  double first_key_ = -HUGE_VAL;  ///< The batch has the keys from this one up to `end_key_`.
  double end_key_ = HUGE_VAL;
  bool is_first_pass_ = true;  ///< Of the batch. Later ones are for the zones that are still open.
  std::vector<std::uint32_t> blocks_to_come_;  ///< For each feature.
  States open_;
  std::uint64_t open_bytes_ = 0;
  std::deque<Finished> finished_;
  std::deque<double> results_;
  std::size_t empty_zones_ = 0;
  std::size_t written_zones_ = 0;
};

}  // namespace rasterproc
