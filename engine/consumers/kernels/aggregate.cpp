//! rasterproc 1
//! about  A raster of coarser cells, each a statistic of the valid cells that it holds.
//! input  band "Any values"
//! param  size distance in [1, 1000000] "The side of a coarser cell"
//! param  stat {mean, count, sum, stddev, min, max, median, mode} = mean "The statistic"
//! output aggregate real unit_of band if stat != stat_count "The statistic"
//! any_grid
//! resample mode if stat == stat_mode
//! ends_with raster

#include "consumers/kernels/aggregate.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/statistic.hpp"
#include "io/scratch/spilling_memory.hpp"
#include "pipeline/parallel.hpp"
#include "raster/values.hpp"
#include "trace/row_stream.hpp"

namespace rasterproc {
namespace {

/// What is known of a square. All zeros stand for no cell.
struct SquareSums {
  double count;
  double first;  ///< The sums are of the differences to this, which keeps a small spread's digits.
  double sum;
  double squares;
  double lowest;
  double highest;

  void add(std::span<const double> cells) {
    SquareSums own = *this;
    for (const double value : cells) {
      if (std::isnan(value)) continue;
      if (own.count == 0) own.first = own.lowest = own.highest = value;
      own.count += 1;
      own.sum += value - own.first;
      own.squares += (value - own.first) * (value - own.first);
      own.lowest = std::min(own.lowest, value);
      own.highest = std::max(own.highest, value);
    }
    *this = own;
  }

  [[nodiscard]] double result(Statistic::Kind kind) const {
    using Kind = Statistic::Kind;
    if (kind == Kind::count || count == 0) return kind == Kind::count ? count : NAN;
    if (kind == Kind::sum) return count * first + sum;
    if (kind == Kind::mean) return first + sum / count;
    if (kind == Kind::stddev) return std::sqrt(std::max(0.0, squares - sum * sum / count) / count);
    return kind == Kind::min ? lowest : highest;
  }
};

/// The median, or the least of the commonest values. The order of the values changes.
double ranked_in_square(std::span<double> values, Statistic::Kind kind) {
  if (values.empty()) return NAN;
  if (kind == Statistic::Kind::percentile) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return values.size() % 2 == 1
               ? *middle
               : std::midpoint(*std::max_element(values.begin(), middle), *middle);
  }
  std::ranges::sort(values);
  std::span<double> longest;
  for (auto first = values.begin(), end = first; first != values.end(); first = end) {
    end = std::upper_bound(first, values.end(), *first);
    if (end - first > std::ssize(longest)) longest = {first, end};
  }
  return longest[0];
}

class Aggregator final : public RowStream {
 public:
  Aggregator(const BoundKernel& kernel, Raster fine, std::unique_ptr<Destination> coarse,
             std::uint64_t allowance_bytes, const Location& folder, JobContext& context)
      : RowStream(std::move(fine), allowance_bytes / 2, folder, context),
        square_(intersection(whole(square_to_aggregate(kernel)), whole(raster().grid.size)).size()),
        kind_(parse_statistics(kernel.texts.at("stat"))[0].kind),
        coarse_(std::move(coarse)),
        size_(coarse_->raster().grid.size),
        written_(coarse_->restored()),
        memory_(allowance_bytes / 2, folder),
        block_(coarse_->raster().block_bytes()) {
    const std::size_t squares = raster().bands.size() * static_cast<std::size_t>(size_.width);
    sums_ = take<SquareSums>(squares);
    results_ = take<double>(squares * static_cast<std::size_t>(coarse_->raster().block.height));
    if (keeps_cells()) kept_ = take<double>(squares * static_cast<std::size_t>(square_.area()));
  }

  std::vector<Location> finish(int threads) override { return coarse_->finish(threads); }
  void publish() override { coarse_->publish(); }

 private:
  template <typename Item>
  std::span<Item> take(std::size_t count) {
    return {static_cast<Item*>(memory_.take(count * sizeof(Item))), count};
  }

  [[nodiscard]] bool keeps_cells() const {
    return kind_ == Statistic::Kind::percentile || kind_ == Statistic::Kind::mode;
  }

  /// A band's results for the coarser blocks that are being filled, which hold `row`.
  [[nodiscard]] PlaneView results_of(std::size_t band, std::int64_t row) const {
    const std::int64_t height = coarse_->raster().block.height;
    return {results_.data() + static_cast<std::int64_t>(band) * height * size_.width,
            Precision::float64,
            intersection({0, round_down(row, height), size_.width, height}, whole(size_)),
            size_.width};
  }

  void add_to_square(std::size_t band, std::int64_t column, const Rect& rows,
                     std::span<const double> cells) {
    const auto square =
        static_cast<std::size_t>(static_cast<std::int64_t>(band) * size_.width + column);
    SquareSums& sums = sums_[square];
    const std::int64_t left = column * square_.width;
    const auto width = static_cast<std::size_t>(std::min(square_.width, rows.width - left));
    const std::span kept =
        keeps_cells() ? kept_.subspan(square * static_cast<std::size_t>(square_.area())) : kept_;
    for (std::int64_t y = 0; y < rows.height; ++y) {
      const std::span own = cells.subspan(static_cast<std::size_t>(y * rows.width + left), width);
      if (!keeps_cells()) sums.add(own);
      for (std::size_t x = 0; keeps_cells() && x < width; ++x) {
        if (!std::isnan(own[x])) kept[static_cast<std::size_t>(sums.count++)] = own[x];
      }
    }
    if (rows.bottom() % square_.height != 0 && rows.bottom() < raster().grid.size.height) return;
    const std::int64_t row = rows.y / square_.height;
    *results_of(band, row).at<double>(column, row) =
        keeps_cells() ? ranked_in_square(kept.first(static_cast<std::size_t>(sums.count)), kind_)
                      : sums.result(kind_);
    sums = {};
  }

  void take_rows(std::size_t band, std::int64_t first, std::span<const double> cells) override {
    constexpr std::int64_t cells_for_a_thread = 8192;
    const std::int64_t width = raster().grid.size.width;
    const std::int64_t end = first + std::ssize(cells) / width;
    for (std::int64_t y = first; y < end;) {
      const Rect rows{0, y, width,
                      std::min(end, round_down(y, square_.height) + square_.height) - y};
      const std::int64_t step = divide_up(cells_for_a_thread, square_.area());
      for_each_in_parallel(
          static_cast<std::size_t>(divide_up(size_.width, step)), [&](std::size_t piece) {
            const std::int64_t start = static_cast<std::int64_t>(piece) * step;
            for (std::int64_t column = start; column < std::min(start + step, size_.width);
                 ++column)
              add_to_square(band, column, rows,
                            cells.subspan(static_cast<std::size_t>((y - first) * width)));
          });
      y = rows.bottom();
      const Rect filled = results_of(band, rows.y / square_.height).cells;
      if (band + 1 == raster().bands.size() &&
          y == std::min(filled.bottom() * square_.height, raster().grid.size.height))
        write_blocks(filled);
    }
    memory_.release_pages();
  }

  void write_blocks(const Rect& rows) {
    const Raster& coarse = coarse_->raster();
    for (const std::int64_t index : written_.grid().touching(rows)) {
      if (written_.contains(index)) continue;
      const Rect cells = written_.grid()[index];
      std::ranges::fill(block_, std::byte{0});
      for (std::size_t band = 0; band < coarse.bands.size(); ++band)
        pack(results_of(band, rows.y), coarse, band, block_.data(), cells);
      coarse_->encode(cells, block_.data())();
    }
  }

  Size square_;
  Statistic::Kind kind_;
  std::unique_ptr<Destination> coarse_;
  Size size_;         ///< Of the coarser raster.
  BlockSet written_;  ///< By an earlier run.
  SpillingMemory memory_;
  std::span<SquareSums> sums_;  ///< For each band, each square of the current row of them.
  std::span<double> kept_;      ///< Their valid cells, for a median or a mode.
  std::span<double> results_;
  Buffer block_;
};

}  // namespace

Size square_to_aggregate(const BoundKernel& kernel) {
  const auto side = [&](const char* name) {
    const double cells = kernel.values.at(name);
    if (cells == std::round(cells) && cells >= 1) return std::llround(cells);
    const double metres = kernel.values.at("size_metres");
    const auto spelt = [&](double whole) {
      return metres > 0 ? fmt::format("{:.6g}m ({} cells)", whole * metres / cells, whole)
                        : fmt::format("{}", whole);
    };
    const double below = std::max(1.0, std::floor(cells));
    fail(ErrorKind::usage,
         "size: {} is {:.4g} cells, and must be a whole number of them, such as {} or {}",
         kernel.texts.at("size"), cells, spelt(below), spelt(below + 1));
  };
  return {side("size_x"), side("size_y")};
}

std::unique_ptr<Destination> aggregating(const BoundKernel& kernel, Raster fine,
                                         std::unique_ptr<Destination> coarse,
                                         std::uint64_t allowance_bytes, const Location& folder,
                                         JobContext& context) {
  return std::make_unique<Aggregator>(kernel, std::move(fine), std::move(coarse), allowance_bytes,
                                      folder, context);
}

}  // namespace rasterproc
