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

#include "whole/columns.hpp"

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

/// What a cell is. kernels/distance.cl agrees.
enum Kind : std::uint8_t { other, target, missing = 255 };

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
    raster_.sweep_on_host([this](const Tile& tile) { find_targets(tile); });
    if (!has_targets_) {
      raster_.context.warn(
          "distance has no target: no valid cell is {}",
          targets_.empty() ? "other than 0" : fmt::format("{}", fmt::join(targets_, " or ")));
    }
    for (std::int64_t strip = 1; strip < strips_; ++strip) {
      carry(lasts_, strip - 1, strip);
      carry(firsts_, strips_ - strip, strips_ - strip - 1);
    }
    const MetricTables tables = metric_.tables();
    raster_.in_parallel(strips_, [&](std::int64_t strip) {
      raster_.with_queue([&](Queue& queue) { measure(strip, tables, queue); });
    });
  }

 private:
  void classify(const Values<double>& values, std::uint8_t* kinds) const {
    const auto any_but_0 = static_cast<double>(targets_.empty());
    std::ranges::transform(values, kinds, [any_but_0](double value) {
      return std::isnan(value) ? missing : static_cast<Kind>(any_but_0 * value != 0);
    });
    for (const double wanted : targets_) {
      std::transform(values.begin(), values.end(), kinds, kinds,
                     [wanted](double value, std::uint8_t kind) -> std::uint8_t {
                       return kind | static_cast<std::uint8_t>(value == wanted);
                     });
    }
  }

  /// Notes the first and last target of part of a row. The parts of a strip come from the left.
  void note_outermost(std::int64_t strip, Point start, const Values<double>& values,
                      const std::uint8_t* kinds) {
    const std::string_view row(reinterpret_cast<const char*>(kinds), values.size());
    if (!has_background_ && row.find(char{other}) != std::string_view::npos) has_background_ = true;
    const auto at = [&](std::size_t x) {
      return TargetCell{static_cast<int>(start.x) + static_cast<int>(x), values.at(x)};
    };
    const std::size_t first = row.find(char{target});
    if (first == std::string_view::npos) return;
    if (!has_targets_) has_targets_ = true;
    if (firsts_.at(strip, start.y).column < 0) firsts_.set(strip, start.y, at(first));
    lasts_.set(strip, start.y, at(row.rfind(char{target})));
  }

  void find_targets(const Tile& tile) {
    const std::int64_t strip = tile.number % strips_;
    for (std::int64_t row = tile.cells.y; row < tile.cells.bottom(); ++row) {
      firsts_.set(strip, row, {});
      lasts_.set(strip, row, {});
    }
    HostPlane<std::uint8_t> bytes(PixelType::uint8, tile.cells.size());
    const TypedPlane kinds = bytes.of(tile.cells);
    raster_.inputs[0]->visit(tile.cells, [&](const TypedPlane& part) {
      HostPlane<double> values(PixelType::float64, {part.cells.width, 1});
      for (Rect row{part.cells.x, part.cells.y, part.cells.width, 1}; row.y < part.cells.bottom();
           ++row.y) {
        copy_plane(part.only(row), values.of(row));
        classify(values, kinds.at<std::uint8_t>(row.x, row.y));
        note_outermost(strip, {row.x, row.y}, values, kinds.at<std::uint8_t>(row.x, row.y));
      }
    });
    kinds_.write(kinds);
  }

  void carry(TargetsByRow& targets, std::int64_t from, std::int64_t to) {
    for (std::int64_t row = 0; row < raster_.tiling.raster().height; ++row, raster_.poll()) {
      if (targets.at(to, row).column < 0) targets.set(to, row, targets.at(from, row));
    }
  }

  /// The nearest targets outside a strip, to the left and right. A row with one has both.
  [[nodiscard]] std::array<TargetCell, 2> targets_beyond(std::int64_t strip,
                                                         std::int64_t row) const {
    TargetCell left = strip > 0 ? lasts_.at(strip - 1, row) : TargetCell{};
    TargetCell right = strip + 1 < strips_ ? firsts_.at(strip + 1, row) : TargetCell{};
    if (left.column < 0)
      left = metric_.goes_round() ? lasts_.at(strips_ - 1, row) : firsts_.at(0, row);
    if (right.column < 0)
      right = metric_.goes_round() ? firsts_.at(0, row) : lasts_.at(strips_ - 1, row);
    return {left, right};
  }

  void add_rows(DeviceTile& tile, Columns& columns) const {
    Values<int> beyond;
    Values<int> cells;
    Values<double> values;
    for (int y = 0; y < tile.height; ++y) {
      const auto [left, right] = targets_beyond(tile.number % strips_, tile.cells.y + y);
      beyond.insert(beyond.end(), {left.column, right.column});
      cells.insert(cells.end(), {tile.cell_at(-1, y), tile.cell_at(tile.width, y)});
      values.insert(values.end(), {left.value, right.value});
    }
    const bool has_values = raster_.outputs[1] != nullptr;
    const DeviceArray plane = has_values ? tile.load(tile.types.value, NAN, *raster_.inputs[0])
                                         : tile.plane(tile.types.value);
    if (has_values) tile.scatter(plane, tile.list(cells), tile.list(plane.type, values));
    columns.add(tile, tile.load(PixelType::uint8, missing, kinds_), tile.list(beyond), plane);
  }

  /// Features are often burnt onto nodata. Then the missing cells are those to be measured.
  template <typename Real>
  void write_distances(const TypedPlane& offsets, const TypedPlane& kinds, Real* distances) const {
    const auto limit = static_cast<float>(raster_.numbers.at("max_distance"));
    const int skipped = has_background_ ? missing : -1;
    const Rect& block = kinds.cells;
    for (std::int64_t y = block.y; y < block.bottom(); ++y) {
      const auto* kind = kinds.at<std::uint8_t>(block.x, y);
      for (const Offset& to :
           std::span(offsets.at<Offset>(block.x, y), static_cast<std::size_t>(block.width))) {
        const bool is_measured = *kind++ != skipped && to.row >= 0;
        const double found = is_measured ? metric_.distance(static_cast<int>(y), to) : NAN;
        *distances++ = static_cast<Real>(static_cast<float>(found) > limit ? NAN : found);
      }
    }
  }

  /// The device finds the nearest target. The way to it is measured here, in double precision.
  template <typename Real>
  void write_results(DeviceTile& tile, const Columns::Nearest& nearest, PixelType type) const {
    Store* const values = raster_.outputs[1];
    tile.save(nearest.values, values);
    HostPlane<Real> distances(type, raster_.budget.block);
    tile.read(nearest.offsets, [&](const TypedPlane& band) {
      kinds_.visit(band.cells, [&](const TypedPlane& kinds) {
        write_distances(band, kinds, distances.data());
        if (raster_.outputs[0] != nullptr) raster_.outputs[0]->write(distances.of(kinds.cells));
        if (values == nullptr) return;
        HostPlane<double> own(PixelType::float64, kinds.cells.size());
        values->read(own.of(kinds.cells));
        std::transform(own.begin(), own.end(), distances.begin(), own.begin(),
                       [](double value, Real way) { return std::isnan(way) ? NAN : value; });
        values->write(own.of(kinds.cells));
      });
    });
  }

  void measure(std::int64_t strip, const MetricTables& tables, Queue& queue) {
    const auto down_the_strip = [&](const auto& work) {
      for (std::int64_t index = strip; index < raster_.tiling.tiles().count(); index += strips_) {
        DeviceTile tile = raster_.tile_on(queue, index);
        work(tile);
        raster_.finish(tile);
      }
    };
    DeviceTile top = raster_.tile_on(queue, strip);
    Columns columns(top, tables, raster_.outputs[1] != nullptr);
    down_the_strip([&](DeviceTile& tile) { add_rows(tile, columns); });
    const bool is_double = raster_.outputs[0] != nullptr &&
                           raster_.outputs[0]->raster().bands[0].type == PixelType::float64;
    down_the_strip([&](DeviceTile& tile) {
      is_double ? write_results<double>(tile, columns.nearest_in(tile), PixelType::float64)
                : write_results<float>(tile, columns.nearest_in(tile), PixelType::float32);
    });
  }

  WholeRaster& raster_;
  const Metric metric_;
  std::vector<double> targets_;
  std::int64_t strips_ = raster_.tiling.tiles().across().count();
  std::atomic<bool> has_targets_ = false;
  std::atomic<bool> has_background_ = false;  ///< Whether any valid cell is no target.
  Store& kinds_ = raster_.scratch();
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
                                .planes = {.values = 1, .other_bytes = 13, .widest_bytes = 8},
                                .scratch_stores = 1,
                                .border_bytes = 12,
                                .column_bytes = Columns::site_bytes,
                                .check = check_can_be_measured};

}  // namespace rasterproc::operations
