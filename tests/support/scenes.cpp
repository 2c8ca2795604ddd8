#include "support/scenes.hpp"

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <algorithm>
#include <cmath>

#include "core/rect.hpp"

namespace rasterproc::test {
namespace {

OGRSpatialReference crs_with_x_first(const std::string& name) {
  OGRSpatialReference crs;
  crs.SetFromUserInput(name.c_str());
  crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

OGRPolygon on_the_map(const Polygon& polygon) {
  OGRPolygon shape;
  for (const std::vector<Position>& positions : polygon) {
    OGRLinearRing ring;
    for (const auto& [x, y] : positions) ring.addPoint(corner_at(x, y)[0], corner_at(x, y)[3]);
    ring.closeRings();
    shape.addRing(&ring);
  }
  return shape;
}

/// Whether a ray from the point crosses the polygon's rings an odd number of times.
bool polygon_holds(const Polygon& polygon, double x, double y) {
  bool is_inside = false;
  for (const std::vector<Position>& ring : polygon) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const auto [x0, y0] = ring[i];
      const auto [x1, y1] = ring[(i + 1) % ring.size()];
      if ((y0 > y) != (y1 > y) && x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)) is_inside = !is_inside;
    }
  }
  return is_inside;
}

Job job_with_options(const Kernel& kernel, const std::string& input, const JobOptions& options) {
  Job job = job_with({{input}}, {{kernel}});
  for (const auto& [name, value] : options) {
    if (name == "resampling") {
      set_option(job.inputs[0], name, value);
    } else {
      set_option(job, name, value);
    }
  }
  return job;
}

}  // namespace

GeoTransform corner_at(double x, double y, double cell_metres) {
  return {500'000 + x, cell_metres, 0, 5'000'000 - y, 0, -cell_metres};
}

GeoTransform geotransform_of(const std::string& path) {
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
  GeoTransform transform{};
  if (!dataset || GDALGetGeoTransform(dataset.get(), transform.data()) != CE_None)
    throw std::runtime_error("GDAL finds no geotransform in " + path);
  return transform;
}

std::string write_piece(const std::string& path, const Cells& ground, const Rect& piece,
                        RasterOptions options) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  options.transform = corner_at(static_cast<double>(piece.x), static_cast<double>(piece.y));
  return write_raster(path, {ground.part(piece)}, options);
}

Names write_tiles(const std::string& folder, const Cells& ground, Size tile,
                  const RasterOptions& options) {
  Names paths;
  for (std::int64_t y = 0; y < ground.size.height; y += tile.height) {
    for (std::int64_t x = 0; x < ground.size.width; x += tile.width) {
      const Rect piece = intersection({x, y, tile.width, tile.height}, whole(ground.size));
      paths.push_back(write_piece(folder + "/t" + std::to_string(paths.size()) + ".tif", ground,
                                  piece, options));
    }
  }
  return paths;
}

Cells overlaid(const Cells& below, const Cells& above, const Rect& piece) {
  return {below.size, [&](std::int64_t x, std::int64_t y) {
            const bool is_covered = !intersection(piece, {x, y, 1, 1}).empty();
            return is_covered && !std::isnan(above.at(x, y)) ? above.at(x, y) : below.at(x, y);
          }};
}

Cells all_missing(Size size) {
  return {size, [](std::int64_t, std::int64_t) { return missing; }};
}

std::string write_polygons(const std::string& path, const std::vector<Polygon>& polygons,
                           const std::string& crs, const std::string& layer) {
  const char* format = path.ends_with(".gpkg") ? "GPKG" : "ESRI Shapefile";
  const GDALDatasetUniquePtr dataset(
      std::filesystem::exists(path)
          ? GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE)
          : GetGDALDriverManager()->GetDriverByName(format)->Create(path.c_str(), 0, 0, 0,
                                                                    GDT_Unknown, nullptr));
  const OGRSpatialReference from = crs_with_x_first(RasterOptions{}.crs);
  OGRSpatialReference to = crs_with_x_first(crs);
  const std::unique_ptr<OGRCoordinateTransformation> transformation(
      OGRCreateCoordinateTransformation(&from, &to));
  // A layer may count references to its CRS, and so outlive one on the stack.
  OGRSpatialReference* shared = to.Clone();
  OGRLayer* features = dataset->CreateLayer(layer.c_str(), shared, wkbPolygon);
  shared->Release();
  for (const Polygon& polygon : polygons) {
    OGRPolygon shape = on_the_map(polygon);
    OGRFeature feature(features->GetLayerDefn());
    if (shape.transform(transformation.get()) != OGRERR_NONE ||
        feature.SetGeometry(&shape) != OGRERR_NONE ||
        features->CreateFeature(&feature) != OGRERR_NONE)
      throw std::runtime_error(CPLGetLastErrorMsg());
  }
  return path;
}

Cells within_polygons(const Cells& ground, const std::vector<Polygon>& polygons) {
  return {ground.size, [&](std::int64_t x, std::int64_t y) {
            const auto holds_centre = [&](const Polygon& polygon) {
              return polygon_holds(polygon, static_cast<double>(x) + 0.5,
                                   static_cast<double>(y) + 0.5);
            };
            return std::ranges::any_of(polygons, holds_centre) ? ground.at(x, y) : missing;
          }};
}

Job copying_job(const std::string& input, const JobOptions& options) {
  return job_with_options(Kernel::from_expression("A"), input, options);
}

Job slope_job(const std::string& input, const JobOptions& options) {
  return job_with_options(Kernel::find("slope"), input, options);
}

}  // namespace rasterproc::test
