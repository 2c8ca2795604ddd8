//! rasterproc 1
//! about  A polygon for each region of connected cells with equal values, as features.
//! input  band "Classes, or a mask"
//! param  diagonal bool "Let cells connect at their corners too, which gives multipolygons"
//! ends_with features

#include "consumers/polygon_stream.hpp"
#include "consumers/wkb.hpp"

namespace rasterproc {
namespace {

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
    return std::make_unique<PolygonStream>(setup, std::move(run),
                                           layout_.shape_type != ShapeType::polygon, add_row);
  }
};

}  // namespace

std::unique_ptr<const Consumer> open_polygons(ConsumerSetup setup, JobContext& /*context*/) {
  return std::make_unique<Polygons>(std::move(setup));
}

}  // namespace rasterproc
