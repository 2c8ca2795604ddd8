//! rasterproc 1
//! about  The values at points, or profiles along lines, as a table.
//! input  band "Any values"
//! param  points features "Points or lines, a table with columns x and y or lon and lat, or X,Y"
//! param  bilinear bool "Interpolate between the four nearest centres"
//! param  spacing length optional "From one row of a profile to the next; by default a cell"
//! require !(spacing <= 0) "the spacing must be above 0"
//! ends_with table

#include <algorithm>

#include "consumers/cell_picker.hpp"
#include "consumers/wkb.hpp"
#include "core/fail.hpp"

namespace rasterproc {
namespace {

/// Each feature has one station or more: a point, or those along its lines.
class Sample final : public Consumer {
 public:
  Sample(ConsumerSetup given, JobContext& context) : Consumer(std::move(given)) {
    Features& features = open_features("points");
    for (std::size_t plane = 0; plane < setup.taken().names.size(); ++plane) {
      if (interpolates_ && setup.value(plane).kind != ValueKind::quantity)
        fail(ErrorKind::usage,
             "the parameter 'bilinear' would make up values between {}; leave it out",
             setup.value(plane).kind == ValueKind::classes ? "classes" : "bearings");
    }
    if (!setup.is_only_outlined)
      features.place(setup.grid, {.keeps_lines_whole = true}, context,
                     [this](const Features::Placed& placed) { add_stations(placed); });
    keep_attributes();
    if (has_lines_) add_column("distance", ColumnType::real);
    if (shows_stations_) {
      layout_.shape_type = ShapeType::point;
      layout_.crs = setup.grid.crs;
      add_column("x", ColumnType::real);
      add_column("y", ColumnType::real);
    }
    add_layer_columns();
    for (std::size_t plane = 0; plane < setup.taken().names.size(); ++plane)
      add_value_columns(plane, type_of(plane));
  }

  [[nodiscard]] bool works_in_parts() const override { return true; }

  [[nodiscard]] bool may_need(const Rect& cells) const override {
    // A few thousand are enough to tell whether they are all over the raster.
    const std::size_t step = 1 + stations_.size() / 4096;
    for (std::size_t i = 0; i < stations_.size(); i += step) {
      if (lies_in(stations_[i], cells)) return true;
    }
    return setup.is_only_outlined;
  }

  [[nodiscard]] std::uint64_t index_bytes() const override {
    return stations_.size() * (sizeof(Position) + sizeof(double)) +
           ends_.size() * sizeof(std::size_t);
  }

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const override {
    if (run.rows != nullptr && std::ranges::none_of(stations_, [this](const Position& at) {
          return lies_in(at, setup.window);
        }))
      run.context.warn("none of the points of {} lies on the raster; check their CRS",
                       features()->name().path);
    const auto write = [this, rows = run.rows](std::size_t first, std::size_t end,
                                               const CellPicker::ValueAt& value_at) {
      features()->for_each_row(
          rows->takes_shapes() && !shows_stations_, [&](std::size_t number, const TableRow& own) {
            if (number >= ends_.size()) throw InputChanged(features()->name().path);
            for (auto station = std::max(first, number == 0 ? 0 : ends_[number - 1]);
                 station < std::min(end, ends_[number]); ++station)
              add_rows(station, own, value_at, *rows);
          });
    };
    return std::make_unique<CellPicker>(stations_, interpolates_, setup.allowance_bytes,
                                        std::move(run), write);
  }

 private:
  static bool lies_in(const Position& at, const Rect& cells) {
    return at[0] >= static_cast<double>(cells.x) && at[0] < static_cast<double>(cells.right()) &&
           at[1] >= static_cast<double>(cells.y) && at[1] < static_cast<double>(cells.bottom());
  }

  [[nodiscard]] ColumnType type_of(std::size_t plane) const {
    return interpolates_ ? ColumnType::real : column_type_of(setup.value(plane));
  }

  [[nodiscard]] double spacing_metres() const {
    const BoundKernel& kernel = setup.kernel();
    if (!std::isnan(kernel.values.at("spacing")))
      return kernel.values.at("spacing") * kernel.ground.map_unit_metres;
    const Position middle{static_cast<double>(setup.grid.size.width) / 2,
                          static_cast<double>(setup.grid.size.height) / 2};
    return std::min(setup.metric.metres_between(middle, {middle[0] + 1, middle[1]}),
                    setup.metric.metres_between(middle, {middle[0], middle[1] + 1}));
  }

  void add_station(const Position& at, double distance) {
    constexpr std::size_t most_stations = 100'000'000;
    if (stations_.size() == most_stations)
      fail(ErrorKind::usage, "there are over {} places to sample; give a larger spacing",
           most_stations);
    stations_.push_back(at);
    distances_.push_back(distance);
  }

  /// A line's parts follow each other, and the gaps between them do not count.
  void add_profile(const std::vector<Path>& lines) {
    constexpr double most_rows = 1e7;
    double walked = 0;
    double count = 0;
    for (const Path& line : lines) {
      for (std::size_t i = 1; i < line.size(); ++i) {
        const auto at = [&](double share) {
          return Position{std::lerp(line[i - 1][0], line[i][0], share),
                          std::lerp(line[i - 1][1], line[i][1], share)};
        };
        const double cells = std::hypot(line[i][0] - line[i - 1][0], line[i][1] - line[i - 1][1]);
        const int pieces =
            setup.metric.is_uniform() ? 1 : 1 + static_cast<int>(std::min(cells, 1000.0));
        for (int piece = 0; piece < pieces; ++piece) {
          const double metres =
              setup.metric.metres_between(at(1.0 * piece / pieces), at((piece + 1.0) / pieces));
          if (!(metres > 0)) continue;
          if ((walked + metres) / spacing_ > most_rows)
            fail(ErrorKind::usage,
                 "its profile would have over {:.0f} rows; give a larger spacing, or check its "
                 "CRS",
                 most_rows);
          for (; count * spacing_ <= (walked + metres) * (1 + 1e-9); ++count)
            add_station(at((piece + std::min((count * spacing_ - walked) / metres, 1.0)) / pieces),
                        count * spacing_);
          walked += metres;
        }
      }
    }
  }

  void add_stations(const Features::Placed& placed) {
    if (placed.dimension == 2)
      fail(ErrorKind::input,
           "it is a polygon, and sample takes points and lines; for polygons there is zonal");
    const std::size_t before = stations_.size();
    for (const Position& point : placed.shape.points) add_station(point, NAN);
    add_profile(placed.shape.lines);
    if (stations_.size() == before) add_station({NAN, NAN}, NAN);
    has_lines_ = has_lines_ || placed.dimension == 1;
    shows_stations_ = shows_stations_ || has_lines_ || placed.shape.points.size() > 1;
    ends_.push_back(stations_.size());
  }

  void add_rows(std::size_t station, const TableRow& own, const CellPicker::ValueAt& value_at,
                RowQueue& rows) const {
    const std::size_t planes = setup.taken().names.size();
    for (std::size_t layer = 0; layer < setup.output.layers; ++layer) {
      TableRow& row = rows.add() = own;
      if (has_lines_) row.fields.push_back(number_field(distances_[station]));
      if (shows_stations_) {
        for (const double along : wkb_.on_map(stations_[station]))
          row.fields.push_back(number_field(along));
        if (!std::isnan(stations_[station][0])) wkb_.add_point(stations_[station], row.shape);
      }
      add_layer_fields(layer, row.fields);
      for (std::size_t plane = 0; plane < planes; ++plane)
        add_value_fields(plane, layer, value_at(station, layer * planes + plane), type_of(plane),
                         row.fields);
    }
  }

  bool interpolates_ = setup.kernel().values.at("bilinear") != 0;
  double spacing_ = spacing_metres();
  WkbWriter wkb_{setup.grid, {}};
  std::deque<Position> stations_;
  std::deque<double> distances_;
  std::deque<std::size_t> ends_;  ///< Of each feature's stations.
  bool has_lines_ = false;
  bool shows_stations_ =
      false;  ///< Whether a row's shape is its station, since a feature has several.
};

}  // namespace

std::unique_ptr<const Consumer> open_sample(ConsumerSetup setup, JobContext& context) {
  return std::make_unique<Sample>(std::move(setup), context);
}

}  // namespace rasterproc
