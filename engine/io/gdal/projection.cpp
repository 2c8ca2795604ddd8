#include "io/gdal/projection.hpp"

#include <gdal_alg.h>
#include <ogr_api.h>
#include <ogr_geometry.h>

#include "core/text.hpp"
#include "io/gdal/georeference.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view layer_mark = "|layername=";

using Transformation = std::unique_ptr<OGRCoordinateTransformation>;

/// Null if the coordinates are the same in both.
Transformation transformation(const Crs& from, const Crs& to) {
  if (crs_agree(from, to)) return nullptr;
  const OGRSpatialReference source = to_gdal(from);
  const OGRSpatialReference target = to_gdal(to);
  Transformation result(OGRCreateCoordinateTransformation(&source, &target));
  if (!result) fail(ErrorKind::usage, "there is no transformation between {}", contrast(from, to));
  return result;
}

/// Appends the polygons in `shape`, in the columns and rows of `grid`.
void add_polygons(OGRGeometry& shape, const Transformation& to_grid, const Grid& grid,
                  std::vector<Polygon>& polygons) {
  const OGRwkbGeometryType type = wkbFlatten(shape.getGeometryType());
  if (type == wkbMultiPolygon || type == wkbGeometryCollection) {
    for (OGRGeometry* member : *shape.toGeometryCollection())
      add_polygons(*member, to_grid, grid, polygons);
  }
  if (type != wkbPolygon || shape.IsEmpty() != 0) return;
  OGREnvelope box;
  if (to_grid) {
    // A straight edge is a curve in another CRS.
    shape.getEnvelope(&box);
    shape.segmentize(std::hypot(box.MaxX - box.MinX, box.MaxY - box.MinY) / 256);
    if (shape.transform(to_grid.get()) != OGRERR_NONE)
      fail(ErrorKind::input, "a polygon has no place in the job's CRS, '{}'", grid.crs.name);
  }
  shape.getEnvelope(&box);
  const double turns = turns_toward(grid, (box.MinX + box.MaxX) / 2);
  Polygon& polygon = polygons.emplace_back();
  for (const OGRLinearRing* ring : *shape.toPolygon()) {
    std::vector<Position>& positions = polygon.emplace_back();
    for (int i = 0; i < ring->getNumPoints(); ++i)
      positions.push_back(cell_position(*grid.transform, {ring->getX(i) + turns, ring->getY(i)}));
  }
}

std::vector<Polygon> polygons_in(OGRLayerH layer, const Grid& grid) {
  const Transformation to_grid = transformation(
      read_crs(OGRSpatialReference::FromHandle(OGR_L_GetSpatialRef(layer))), grid.crs);
  std::vector<Polygon> polygons;
  using Feature = std::unique_ptr<void, decltype(&OGR_F_Destroy)>;
  while (const Feature feature{OGR_L_GetNextFeature(layer), OGR_F_Destroy}) {
    if (const OGRGeometry* shape = OGRGeometry::FromHandle(OGR_F_GetGeometryRef(feature.get())))
      add_polygons(*std::unique_ptr<OGRGeometry>(shape->getLinearGeometry()), to_grid, grid,
                   polygons);
  }
  return polygons;
}

}  // namespace

bool crs_agree(const Crs& a, const Crs& b) {
  return a.wkt.empty() || b.wkt.empty() || is_same_crs(a, b);
}

Grid grid_in(const Crs& crs, const Grid& grid, const std::string& name) {
  if (grid.transform && crs_agree(grid.crs, crs)) return grid;
  if (!grid.transform && grid.control_points.empty() && grid.rpc.empty())
    fail(ErrorKind::input, "{} has no georeferencing, so it has no place on another grid", name);
  const GdalMessages messages;
  const Dataset source = dataset_on(grid);
  CPLStringList options;
  if (!crs.wkt.empty()) options.SetNameValue("DST_SRS", crs.wkt.c_str());
  const std::unique_ptr<void, decltype(&GDALDestroyTransformer)> transformer(
      GDALCreateGenImgProjTransformer2(source.get(), nullptr, options.List()),
      GDALDestroyTransformer);
  GeoTransform t{};
  int width = 0;
  int height = 0;
  if (!transformer ||
      GDALSuggestedWarpOutput(source.get(), GDALGenImgProjTransform, transformer.get(), t.data(),
                              &width, &height) != CE_None)
    messages.check(false, ErrorKind::input, "reproject", name);
  return {{width, height}, t, crs};
}

BoundingBox box_in(const Crs& to, const BoundingBox& box, const Crs& from) {
  const GdalMessages ignored;
  const Transformation way = transformation(from, to);
  BoundingBox result = box;
  constexpr int points_per_edge = 101;
  if (way &&
      way->TransformBounds(box.x_min, box.y_min, box.x_max, box.y_max, &result.x_min, &result.y_min,
                           &result.x_max, &result.y_max, points_per_edge) == 0)
    fail(ErrorKind::usage,
         "`--bbox` has no place in the job's CRS, '{}'; give x before y, as longitude before "
         "latitude",
         to.name);
  if (result.x_max < result.x_min) result.x_max += 360;  // it lies across the antimeridian
  return result;
}

std::string vector_file_in(const std::string& name) {
  return name.substr(0, name.find(layer_mark));
}

std::vector<Polygon> read_polygons(const std::string& name, const Grid& grid) {
  start_gdal();
  const ReadSettings settings;
  const GdalMessages messages;
  const std::string path = vector_file_in(name);
  const std::string chosen = path == name ? "" : name.substr(path.size() + layer_mark.size());
  const Dataset file(
      GDALOpenEx(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  if (!file) messages.check(false, ErrorKind::input, "open the polygons in", path);
  std::vector<Polygon> polygons;
  std::vector<std::string> layers;
  for (int i = 0; i < GDALDatasetGetLayerCount(file.get()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(file.get(), i);
    if (!chosen.empty() && chosen != OGR_L_GetName(layer)) continue;
    std::vector<Polygon> own =
        with_error_prefix(ErrorKind::input, path, [&] { return polygons_in(layer, grid); });
    if (own.empty()) continue;
    polygons = std::move(own);
    layers.emplace_back(OGR_L_GetName(layer));
  }
  messages.check(true, ErrorKind::input, "read", path);
  if (layers.empty()) fail(ErrorKind::input, "`--cutline`: {} holds no polygon", name);
  if (layers.size() > 1) {
    fail(ErrorKind::usage,
         "`--cutline`: {0} has several layers of polygons ({1}); choose one, as in '{0}{2}{3}'",
         path, join(layers), layer_mark, layers[0]);
  }
  return polygons;
}

}  // namespace rasterproc
