//! rasterproc 1
//! about  The exact distance to the nearest target, in the CRS's unit, or in metres on a degree grid or the true ground.
//! input  band "The targets, among other cells"
//! output distance float32 "From the cell's centre to the nearest target's, in the CRS's unit or else metres"
//! output nearest like band "That target's value"
//! param  targets list "The values that are targets; by default, all but 0"
//! param  max_distance length optional "Beyond this, cells are missing; a bare number is in the distance's unit"
//! whole_raster

// Within a row, the nearest target to a column is the same from whatever row one looks, on a plane
// as on a globe. The borders tell each tile of those to its left and right. Then, down each column,
// the rows' targets take turns at being nearest (Felzenszwalb and Huttenlocher 2012,
// doi:10.4086/toc.2012.v008a019).

#include <fmt/ranges.h>

#include <atomic>
#include <cmath>

#include "whole/metrics.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {
namespace {

struct TargetCell {
  int column = -1;  ///< Negative if there is none.
  double value = 0;
};

/// A target for each row of each column of tiles. Values take memory only if they are wanted.
class TargetsByRow {
 public:
  explicit TargetsByRow(WholeRaster& raster)
      : rows_(raster.tiling.raster().height),
        columns_(raster.array_of<int>(rows_ * raster.tiling.tiles().across().count())),
        values_(raster.outputs[1] != nullptr
                    ? raster.array_of<double>(rows_ * raster.tiling.tiles().across().count())
                    : nullptr) {}

  [[nodiscard]] TargetCell at(std::int64_t strip, std::int64_t row) const {
    return {columns_[strip * rows_ + row], values_ != nullptr ? values_[strip * rows_ + row] : 0};
  }
  void set(std::int64_t strip, std::int64_t row, const TargetCell& target) {
    columns_[strip * rows_ + row] = target.column;
    if (values_ != nullptr) values_[strip * rows_ + row] = target.value;
  }

 private:
  std::int64_t rows_;
  int* columns_;
  double* values_;
};

/// A target that is the nearest to one column from the row `start` on, until the next site's.
struct Site {
  int start;
  Offset offset;
  double value;
};

template <typename Metric>
class Distances {
 public:
  Distances(WholeRaster& raster, Metric metric)
      : raster_(raster), metric_(std::move(metric)), targets_(raster.lists.at("targets")) {
    // A list of "0.1" must find the cells that a Float32 file holds for it.
    if (raster.inputs[0]->raster().bands[0].type == PixelType::float32)
      std::ranges::transform(targets_, targets_.begin(),
                             [](double value) { return static_cast<float>(value); });
  }

  void run() {
    raster_.sweep([this](const Tile& tile) { note_outermost(tile); });
    if (target_cells_ == 0) {
      raster_.context.warn(
          "distance has no target: no valid cell is {}",
          targets_.empty() ? "other than 0" : fmt::format("{}", fmt::join(targets_, " or ")));
    }
    for (std::int64_t strip = 1; strip < strips_; ++strip) {
      carry(lasts_, strip - 1, strip);
      carry(firsts_, strips_ - strip, strips_ - strip - 1);
    }
    raster_.in_parallel(strips_, [this](std::int64_t strip) { measure(strip); });
  }

 private:
  [[nodiscard]] bool is_target(double value) const {
    return targets_.empty() ? std::abs(value) > 0
                            : std::ranges::find(targets_, value) != targets_.end();
  }

  [[nodiscard]] std::vector<TargetCell> targets_in_row(const Tile& tile,
                                                       const Values<double>& values, int y) const {
    std::vector<TargetCell> found;
    for (int x = 0; x < tile.width; ++x) {
      const double value = values[tile.cell_at(x, y)];
      if (is_target(value)) found.push_back({static_cast<int>(tile.cells.x) + x, value});
    }
    return found;
  }

  void note_outermost(const Tile& tile) {
    const Values<double> values = read(*raster_.inputs[0], tile);
    for (int y = 0; y < tile.height; ++y) {
      const std::vector<TargetCell> found = targets_in_row(tile, values, y);
      firsts_.set(tile.number % strips_, tile.cells.y + y,
                  found.empty() ? TargetCell{} : found.front());
      lasts_.set(tile.number % strips_, tile.cells.y + y,
                 found.empty() ? TargetCell{} : found.back());
      const auto row = std::span(values).subspan(static_cast<std::size_t>(tile.cell_at(0, y)),
                                                 static_cast<std::size_t>(tile.width));
      target_cells_ += std::ssize(found);
      missing_cells_ += std::ranges::count_if(row, [](double value) { return std::isnan(value); });
    }
  }

  /// Features are often burnt onto nodata. Then the missing cells are those to be measured.
  [[nodiscard]] bool is_background_missing() const {
    return target_cells_ + missing_cells_ == raster_.tiling.raster().area();
  }

  void carry(TargetsByRow& targets, std::int64_t from, std::int64_t to) {
    for (int row = 0; row < rows_; ++row, raster_.poll()) {
      if (targets.at(to, row).column < 0) targets.set(to, row, targets.at(from, row));
    }
  }

  /// The targets in a row of a tile, with the nearest outside it at each end. Empty if the
  /// raster's row has none.
  [[nodiscard]] std::vector<TargetCell> targets_round_row(const Tile& tile,
                                                          const Values<double>& values,
                                                          int y) const {
    const std::int64_t strip = tile.number % strips_;
    const std::int64_t row = tile.cells.y + y;
    TargetCell left = strip > 0 ? lasts_.at(strip - 1, row) : TargetCell{};
    TargetCell right = strip + 1 < strips_ ? firsts_.at(strip + 1, row) : TargetCell{};
    if (left.column < 0)
      left = metric_.goes_round() ? lasts_.at(strips_ - 1, row) : firsts_.at(0, row);
    if (right.column < 0)
      right = metric_.goes_round() ? firsts_.at(0, row) : lasts_.at(strips_ - 1, row);
    if (left.column < 0) return {};
    std::vector<TargetCell> found = targets_in_row(tile, values, y);
    found.insert(found.begin(), left);
    found.push_back(right);
    return found;
  }

  void add_site(std::vector<Site>& sites, Site site) const {
    for (; !sites.empty(); sites.pop_back()) {
      const double parting = metric_.parting_row(sites.back().offset, site.offset);
      if (parting >= rows_ - 1) return;
      if (!(parting >= sites.back().start)) continue;
      site.start = static_cast<int>(parting) + 1;
      break;
    }
    sites.push_back(site);
  }

  void add_sites(const Tile& tile, Values<std::vector<Site>>& columns) const {
    const Values<double> values = read(*raster_.inputs[0], tile);
    for (int y = 0; y < tile.height; ++y) {
      const std::vector<TargetCell> targets = targets_round_row(tile, values, y);
      const TargetCell* left = targets.data();
      for (int x = 0; x < tile.width && !targets.empty(); ++x) {
        const int column = static_cast<int>(tile.cells.x) + x;
        if (left + 2 < targets.data() + targets.size() && left[1].column <= column) ++left;
        const auto rank = [&](const TargetCell& target) {
          return std::pair(metric_.across(std::abs(target.column - column)), target.column);
        };
        const TargetCell& nearer = rank(left[1]) < rank(left[0]) ? left[1] : left[0];
        add_site(columns[x],
                 {0, {static_cast<int>(tile.cells.y) + y, rank(nearer).first}, nearer.value});
      }
    }
  }

  /// `current` has the site of each column that was nearest in the row above.
  void write_distances(const Tile& tile, const Values<std::vector<Site>>& columns,
                       Values<std::size_t>& current) const {
    const auto limit = static_cast<float>(raster_.numbers.at("max_distance"));
    const bool measures_missing = is_background_missing();
    Values<double> nearest = read(*raster_.inputs[0], tile);
    Values<double> distances = tile.array_of<double>(NAN);
    for (int y = 0, row = static_cast<int>(tile.cells.y); y < tile.height; ++y, ++row) {
      for (int x = 0, cell = tile.cell_at(0, y); x < tile.width; ++x, ++cell) {
        const std::vector<Site>& sites = columns[x];
        if (current[x] + 1 < sites.size() && sites[current[x] + 1].start <= row) ++current[x];
        const bool is_missing = std::isnan(std::exchange(nearest[cell], NAN));
        if ((is_missing && !measures_missing) || sites.empty()) continue;
        const double found = metric_.distance(row, sites[current[x]].offset);
        if (static_cast<float>(found) > limit) continue;
        distances[cell] = found;
        nearest[cell] = sites[current[x]].value;
      }
    }
    write(raster_.outputs[0], tile, distances);
    write(raster_.outputs[1], tile, nearest);
  }

  void measure(std::int64_t strip) {
    const auto down_the_strip = [&](const auto& work) {
      for (std::int64_t index = strip; index < raster_.tiling.tiles().count(); index += strips_) {
        const Tile tile = raster_.tile(index);
        work(tile);
        raster_.finish(tile);
      }
    };
    Values<std::vector<Site>> columns(raster_.tiling.tiles()[strip].width);
    Values<std::size_t> current(std::ssize(columns));
    down_the_strip([&](const Tile& tile) { add_sites(tile, columns); });
    down_the_strip([&](const Tile& tile) { write_distances(tile, columns, current); });
  }

  WholeRaster& raster_;
  const Metric metric_;
  std::vector<double> targets_;
  int rows_ = static_cast<int>(raster_.tiling.raster().height);
  std::int64_t strips_ = raster_.tiling.tiles().across().count();
  std::atomic<std::int64_t> target_cells_ = 0;
  std::atomic<std::int64_t> missing_cells_ = 0;
  TargetsByRow firsts_{raster_};  ///< A row's first target in a strip, or right of it.
  TargetsByRow lasts_{raster_};   ///< A row's last target in a strip, or left of it.
};

void measure_distances(WholeRaster& raster) {
  const bool wraps = raster.tiling.wraps();
  raster.graticule ? Distances(raster, EllipsoidMetric(raster.grid, *raster.graticule, wraps)).run()
                   : Distances(raster, PlaneMetric(raster.grid, wraps)).run();
}

}  // namespace

extern const Operation distance{.run = measure_distances,
                                .sweeps = 3,
                                .border_bytes = 12,
                                .column_bytes = 2 * sizeof(Site),
                                .check = check_can_be_measured};

}  // namespace rasterproc::operations
