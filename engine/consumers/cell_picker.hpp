#pragma once

#include <deque>

#include "consumers/consumer.hpp"

namespace rasterproc {

/// Picks the values at some places out of the blocks that hold them. If the values do not fit in
/// the allowance, each pass takes a batch of the places.
class CellPicker final : public Reducer {
 public:
  /// Gives a band's value at a place of the batch, by its number.
  using ValueAt = std::function<double(std::size_t place, std::size_t band)>;
  using TakeBatch = std::function<void(std::size_t first, std::size_t end, const ValueAt&)>;

  /// `places` are in the job's columns and rows, and may be NaN. They must outlive it. With
  /// `interpolates` a value is bilinear between the valid ones of four centres, unless the cell
  /// that holds the place is missing.
  CellPicker(const std::deque<Position>& places, bool interpolates, std::uint64_t allowance_bytes,
             ConsumerRun run, TakeBatch take);

  [[nodiscard]] const Raster& raster() const override { return run_.raster; }
  Write encode(const Rect& cells, std::byte* block) override;
  [[nodiscard]] BlockSet restored() const override;
  bool next_pass() override;
  [[nodiscard]] Measurement measurement() override;
  bool take(const Measurement& merged) override;

 private:
  /// One cell that a place needs. Its slot is its place among those of the batch.
  struct Pick {
    std::int64_t block;
    std::uint32_t offset;
    std::uint32_t slot;
  };

  [[nodiscard]] Position cell_for(const Position& place, std::size_t corner) const;
  void begin_batch();
  [[nodiscard]] double value_at(std::size_t place, std::size_t band) const;

  const std::deque<Position>& places_;
  std::size_t cells_per_place_;
  ConsumerRun run_;
  TakeBatch take_;
  BlockGrid blocks_;
  std::size_t batch_size_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::vector<Pick> picks_;     ///< In the order of their blocks.
  std::vector<double> values_;  ///< Each band's, for one slot after another.
};

}  // namespace rasterproc
