#include "io/vector/polygons.hpp"

#include <ogr_api.h>
#include <ogr_geometry.h>

#include <cmath>

#include "core/text.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "io/vector/polygon_placer.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view layer_mark = "|layername=";

struct FiniteCheck final : OGRDefaultConstGeometryVisitor {
  using OGRDefaultConstGeometryVisitor::visit;
  void visit(const OGRPoint* point) override {
    is_finite = is_finite && std::isfinite(point->getX()) && std::isfinite(point->getY());
  }

  bool is_finite = true;
};

/// Calls `visit` for each polygon in `shape`, with its curves made straight.
void for_each_polygon(OGRGeometry& shape, const std::function<void(OGRPolygon&)>& visit) {
  const OGRwkbGeometryType type = wkbFlatten(shape.getGeometryType());
  if (OGR_GT_IsSubClassOf(type, wkbGeometryCollection) != 0) {
    for (OGRGeometry* member : *shape.toGeometryCollection()) for_each_polygon(*member, visit);
  }
  if ((type != wkbPolygon && type != wkbCurvePolygon) || shape.IsEmpty() != 0) return;
  FiniteCheck check;
  shape.accept(&check);
  if (!check.is_finite)
    fail(ErrorKind::input, "a coordinate is NaN or infinite; mend that feature or delete it");
  if (type == wkbPolygon) return visit(*shape.toPolygon());
  const std::unique_ptr<OGRPolygon> straight(shape.toCurvePolygon()->CurvePolyToPoly());
  visit(*straight);
}

/// Returns whether the layer has any polygon, near the grid or not.
bool read_polygon_layer(OGRLayerH layer, const std::string& path, const Grid& grid,
                        const std::function<void(const Polygon&)>& visit) {
  std::optional<PolygonPlacer> placer;
  using Feature = std::unique_ptr<void, decltype(&OGR_F_Destroy)>;
  while (const Feature feature{OGR_L_GetNextFeature(layer), OGR_F_Destroy}) {
    OGRGeometry* shape = OGRGeometry::FromHandle(OGR_F_GetGeometryRef(feature.get()));
    if (shape == nullptr) continue;
    std::vector<Polygon> placed;
    const auto place = [&](OGRPolygon& polygon) {
      if (!placer)
        placer.emplace(read_crs(OGRSpatialReference::FromHandle(OGR_L_GetSpatialRef(layer))), grid);
      placer->place(polygon, placed);
    };
    with_error_prefix(ErrorKind::input,
                      fmt::format("{}, feature {}", path, OGR_F_GetFID(feature.get())),
                      [&] { for_each_polygon(*shape, place); });
    for (const Polygon& polygon : placed) visit(polygon);
  }
  return placer.has_value();
}

void read_polygons(const std::string& name, const Grid& grid,
                   const std::function<void(const Polygon&)>& visit) {
  start_gdal();
  const ReadSettings settings;
  const GdalMessages messages;
  const std::string path = vector_file_in(name);
  const std::string chosen = path == name ? "" : name.substr(path.size() + layer_mark.size());
  const Dataset file(
      GDALOpenEx(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  if (!file) messages.check(false, ErrorKind::input, "open the polygons in", path);
  std::vector<std::string> layers;
  for (int i = 0; i < GDALDatasetGetLayerCount(file.get()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(file.get(), i);
    if (!chosen.empty() && chosen != OGR_L_GetName(layer)) continue;
    if (read_polygon_layer(layer, path, grid, visit)) layers.emplace_back(OGR_L_GetName(layer));
  }
  messages.check(true, ErrorKind::input, "read", path);
  if (layers.empty()) fail(ErrorKind::input, "`--cutline`: {} holds no polygon", name);
  if (layers.size() > 1) {
    fail(ErrorKind::usage,
         "`--cutline`: {0} has several layers of polygons ({1}); choose one, as in '{0}{2}{3}'",
         path, join(layers), layer_mark, layers[0]);
  }
}

}  // namespace

PolygonStream polygons_of(const std::string& name, const Grid& grid) {
  return [name, grid](const auto& visit) { read_polygons(name, grid, visit); };
}

std::string vector_file_in(const std::string& name) {
  return name.substr(0, name.find(layer_mark));
}

}  // namespace rasterproc
