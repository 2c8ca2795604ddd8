#include "io/vector/geometry_parts.hpp"

#include <algorithm>

namespace rasterproc {
namespace {

Path vertices_in(OGRGeometryH geometry) {
  Path path(static_cast<std::size_t>(OGR_G_GetPointCount(geometry)));
  if (path.empty()) return path;
  OGR_G_GetPoints(geometry, path[0].data(), sizeof(Position), &path[0][1], sizeof(Position),
                  nullptr, 0);
  if (!std::ranges::all_of(
          path, [](const Position& p) { return std::isfinite(p[0]) && std::isfinite(p[1]); }))
    fail(ErrorKind::input, "a coordinate is NaN or infinite; mend that feature or delete it");
  return path;
}

void add_parts(OGRGeometryH geometry, Shape& shape) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
  if (OGR_G_IsEmpty(geometry) != 0) return;
  if (type == wkbPoint) return shape.points.push_back(vertices_in(geometry).at(0));
  if (type == wkbLineString) return shape.lines.push_back(vertices_in(geometry));
  const bool is_polygon = type == wkbPolygon || type == wkbTriangle;
  Polygon polygon;
  for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
    OGRGeometryH member = OGR_G_GetGeometryRef(geometry, i);
    if (!is_polygon) {
      add_parts(member, shape);
    } else if (Path ring = vertices_in(member); !ring.empty()) {
      if (ring.front() != ring.back()) ring.push_back(ring.front());
      polygon.push_back(std::move(ring));
    }
  }
  if (!polygon.empty()) shape.polygons.push_back(std::move(polygon));
}

OwnedGeometry as_multipolygon(const std::vector<Polygon>& polygons) {
  OwnedGeometry all(OGR_G_CreateGeometry(wkbMultiPolygon));
  for (const Polygon& polygon : polygons) {
    OGRGeometryH own = OGR_G_CreateGeometry(wkbPolygon);
    for (const Path& path : polygon) {
      if (path.size() < 4 && &path == polygon.data()) break;
      if (path.size() < 4) continue;
      OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
      OGR_G_SetPoints(ring, static_cast<int>(path.size()), path[0].data(), sizeof(Position),
                      &path[0][1], sizeof(Position), nullptr, 0);
      OGR_G_AddGeometryDirectly(own, ring);
    }
    OGR_G_AddGeometryDirectly(all.get(), own);
  }
  return all;
}

/// What lies within any outer ring, and in none of that one's holes, as valid polygons.
void mend(std::vector<Polygon>& polygons) {
  // Most zones are such, and GEOS would take longer over them than all else does.
  if (polygons.empty() ||
      (polygons.size() == 1 && polygons[0].size() == 1 && is_plainly_simple(polygons[0][0])))
    return;
  const GdalMessages ignored;
  const OwnedGeometry all = as_multipolygon(polygons);
  if (OGR_G_IsValid(all.get()) != 0) return;
  constexpr std::array<const char*, 2> options{"METHOD=STRUCTURE", nullptr};
  const OwnedGeometry valid(OGR_G_MakeValidEx(all.get(), options.data()));
  if (!valid) fail(ErrorKind::input, "it is not a valid polygon, and GDAL cannot make it one");
  Shape mended;
  add_parts(valid.get(), mended);
  polygons = std::move(mended.polygons);
}

}  // namespace

Shape parts_of_geometry(OGRGeometryH geometry, Placing placing) {
  const OwnedGeometry straight(
      OGR_G_HasCurveGeometry(geometry, FALSE) != 0
          ? OGR_G_GetLinearGeometry(geometry, placing.is_cutline ? 4 : 0.5, nullptr)
          : nullptr);
  Shape shape;
  add_parts(straight ? straight.get() : geometry, shape);
  if (placing.mends) mend(shape.polygons);
  return shape;
}

}  // namespace rasterproc
