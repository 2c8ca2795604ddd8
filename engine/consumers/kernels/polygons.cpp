//! rasterproc 1
//! about  A polygon for each region of connected cells with equal values, as features.
//! input  band "Classes, or a mask"
//! param  diagonal bool "Let cells connect at their corners too, which gives multipolygons"
//! ends_with features

#include "consumers/consumer.hpp"
#include "consumers/wkb.hpp"
#include "trace/polygon_tracer.hpp"
#include "trace/row_stream.hpp"

namespace rasterproc {
namespace {

class PolygonStream final : public RowStream {
 public:
  PolygonStream(const ConsumerSetup& setup, ConsumerRun run, PolygonTracer::TakeRegion take)
      : RowStream(std::move(run.raster), setup.allowance_bytes / 2, setup.folder, run.context),
        metric_(setup.metric),
        corner_(run.corner),
        outlines_(setup.allowance_bytes / 2, setup.folder),
        tracer_(raster().grid.size.width, setup.kernel().values.at("diagonal") != 0, outlines_,
                std::move(take)) {}

  bool next_pass() override {
    tracer_.finish();
    return false;
  }

 private:
  void take_rows(std::size_t /*band*/, std::int64_t first, std::span<const double> cells) override {
    const std::int64_t width = raster().grid.size.width;
    areas_.resize(metric_.is_uniform() ? 0 : cells.size());
    if (!areas_.empty())
      metric_.fill_areas({corner_.x, corner_.y + first, width, std::ssize(cells) / width}, areas_,
                         width);
    const auto count = static_cast<std::size_t>(width);
    for (std::size_t start = 0; start < cells.size(); start += count)
      tracer_.add_row(cells.subspan(start, count),
                      areas_.empty() ? std::span(areas_) : std::span(areas_).subspan(start, count));
    outlines_.release_pages();
  }

  const GroundMetric& metric_;
  Point corner_;
  Outlines outlines_;
  PolygonTracer tracer_;
  std::vector<double> areas_;
};

class Polygons final : public Consumer {
 public:
  explicit Polygons(ConsumerSetup given) : Consumer(std::move(given)) {
    refuse_several_values();
    const bool has_parts = setup.kernel().values.at("diagonal") != 0;
    layout_ = {{}, has_parts ? ShapeType::multipolygon : ShapeType::polygon, setup.grid.crs, true};
    add_value_columns(0, column_type_of(setup.value(0)));
    add_column("area", ColumnType::real);
  }

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const override {
    const auto add_row = [this, rows = run.rows, wkb = WkbWriter(setup.grid, run.corner)](
                             double value, double area, std::span<const Polygon> polygons) {
      TableRow& row = rows->add();
      add_value_fields(0, 0, value, layout_.columns[0].type, row.fields);
      row.fields.emplace_back(area * setup.metric.unit_square_metres());
      if (layout_.shape_type == ShapeType::polygon) return wkb.add_polygon(polygons[0], row.shape);
      wkb.add_multipolygon(polygons, row.shape);
    };
    return std::make_unique<PolygonStream>(setup, std::move(run), add_row);
  }
};

}  // namespace

std::unique_ptr<const Consumer> open_polygons(ConsumerSetup setup, JobContext& /*context*/) {
  return std::make_unique<Polygons>(std::move(setup));
}

}  // namespace rasterproc
