#include "io/gdal/projection.hpp"

#include <ogr_srs_api.h>

#include "core/fail.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

void DestroyTransformation::operator()(void* way) const { OCTDestroyCoordinateTransformation(way); }

Transformation transformation(const Crs& from, const Crs& to) {
  if (crs_agree(from, to)) return nullptr;
  Transformation result(OCTNewCoordinateTransformation(to_gdal(from).get(), to_gdal(to).get()));
  if (!result) fail(ErrorKind::usage, "there is no transformation between {}", contrast(from, to));
  return result;
}

bool crs_agree(const Crs& a, const Crs& b) {
  return a.wkt.empty() || b.wkt.empty() || is_same_crs(a, b);
}

BoundingBox box_in(const Crs& to, const BoundingBox& box, const Crs& from) {
  const GdalMessages ignored;
  const auto way = transformation(from, to);
  BoundingBox result = box;
  constexpr int points_per_edge = 101;
  if (way &&
      OCTTransformBounds(way.get(), box.x_min, box.y_min, box.x_max, box.y_max, &result.x_min,
                         &result.y_min, &result.x_max, &result.y_max, points_per_edge) == 0)
    fail(ErrorKind::usage,
         "`--bbox` has no place in the job's CRS, '{}'; give x before y, as longitude before "
         "latitude",
         to.name);
  if (to.ellipsoid && result.x_max < result.x_min)
    result.x_max += turn_of(to);  // it lies across the antimeridian
  return result;
}

}  // namespace rasterproc
