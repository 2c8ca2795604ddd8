#include "io/vector/polygon_placer.hpp"

#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rect.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {
namespace {

using Vertices = std::vector<Position>;

bool has_place(const Position& p) { return std::isfinite(p[0]) && std::isfinite(p[1]); }

/// Points that have no place in the other CRS become NaN.
void transform_vertices(OGRCoordinateTransformation& way, Vertices& points) {
  const GdalMessages ignored;
  std::vector<double> x;
  std::vector<double> y;
  for (const Position& point : points) {
    x.push_back(point[0]);
    y.push_back(point[1]);
  }
  std::vector<int> succeeded(points.size());
  OCTTransformEx(OGRCoordinateTransformation::ToHandle(&way), static_cast<int>(points.size()),
                 x.data(), y.data(), nullptr, succeeded.data());
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = succeeded[i] != 0 ? Position{x[i], y[i]} : Position{NAN, NAN};
}

OGREnvelope envelope_of(const Vertices& points) {
  OGREnvelope box;
  for (const Position& point : points) {
    if (has_place(point)) box.Merge(point[0], point[1]);
  }
  return box;
}

double middle_x(const OGREnvelope& box) { return (box.MinX + box.MaxX) / 2; }

Polygon rings_of(const OGRPolygon& shape) {
  Polygon polygon;
  for (const OGRLinearRing* ring : shape) {
    if (ring->getNumPoints() == 0) continue;
    Vertices& points = polygon.emplace_back();
    for (int i = 0; i < ring->getNumPoints(); ++i) points.push_back({ring->getX(i), ring->getY(i)});
  }
  return polygon;
}

Vertices shifted_east(Vertices points, double by) {
  for (Position& point : points) point[0] += by;
  return points;
}

/// Takes the jumps of a turn out of a path's longitudes.
void unwind_path(Vertices& points, double turn) {
  for (std::size_t i = 1; i < points.size(); ++i)
    points[i][0] += turn * std::round((points[i - 1][0] - points[i][0]) / turn);
}

/// Mends a polygon that a transformation to longitudes has cut at the antimeridian.
void unwind_polygon(Polygon& polygon, double turn) {
  for (Vertices& ring : polygon) {
    unwind_path(ring, turn);
    const double offset = middle_x(envelope_of(polygon[0])) - middle_x(envelope_of(ring));
    ring = shifted_east(std::move(ring), turn * std::round(offset / turn));
  }
  const auto circles_a_pole = [turn](const Vertices& ring) {
    return std::abs(ring.back()[0] - ring.front()[0]) > turn / 2;
  };
  if (!circles_a_pole(polygon[0])) return;
  // Such a ring is closed through the pole. It repeats in each turn, and so must its holes.
  const OGREnvelope outer = envelope_of(polygon[0]);
  const double pole = std::copysign(turn / 4, outer.MinY + outer.MaxY);
  Polygon repeated;
  for (const Vertices& ring : polygon) {
    if (!circles_a_pole(ring)) {
      for (const int turns : {-2, -1, 0, 1, 2})
        repeated.push_back(shifted_east(ring, turns * turn));
      continue;
    }
    const double onward = std::copysign(turn, ring.back()[0] - ring.front()[0]);
    Vertices& cap = repeated.emplace_back();
    for (const int turns : {-2, -1, 0, 1, 2})
      std::ranges::copy(shifted_east(ring, turns * onward), std::back_inserter(cap));
    cap.insert(cap.end(), {{cap.back()[0], pole}, {cap.front()[0], pole}});
  }
  polygon = std::move(repeated);
}

/// The part of a ring within a box, by Sutherland and Hodgman's method. Unlike OGR's intersection,
/// it needs no GEOS, and takes a ring that crosses itself.
Vertices ring_within(Vertices ring, const OGREnvelope& box) {
  const auto cut = [&ring](std::size_t axis, double limit, double inward) {
    const auto is_kept = [&](const Position& p) { return (p.at(axis) - limit) * inward >= 0; };
    Vertices kept;
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Position& a = ring[i];
      const Position& b = ring[(i + 1) % ring.size()];
      if (is_kept(a)) kept.push_back(a);
      if (is_kept(a) == is_kept(b)) continue;
      const double share = (limit - a.at(axis)) / (b.at(axis) - a.at(axis));
      kept.push_back({std::lerp(a[0], b[0], share), std::lerp(a[1], b[1], share)});
      kept.back().at(axis) = limit;
    }
    ring = std::move(kept);
  };
  cut(0, box.MinX, 1);
  cut(0, box.MaxX, -1);
  cut(1, box.MinY, 1);
  cut(1, box.MaxY, -1);
  return ring;
}

/// A share of a turn, by which a cut keeps clear of a seam or a pole: 4 mm on the Earth.
constexpr double clearance_turns = 1e-10;

/// The longitude in `crs` at which the grid's projection tears the globe open.
double seam_in(const Crs& crs, const Grid& grid) {
  return (to_gdal(grid.crs).GetNormProjParm(SRS_PP_CENTRAL_MERIDIAN) / 360 + 0.5) * turn_of(crs);
}

/// The box round a grid in `crs`, with as much again on each side. It has no extent if no part of
/// the grid has a place there.
OGREnvelope surroundings_in(const Crs& crs, const Grid& grid) {
  constexpr int steps = 64;
  Vertices points;
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column)
      points.push_back(map_position(grid.transform.value(),
                                    static_cast<double>(grid.size.width * column) / steps,
                                    static_cast<double>(grid.size.height * row) / steps));
  }
  const auto way = transformation(grid.crs, crs);
  if (way) transform_vertices(*way, points);
  std::erase_if(points, [](const Position& point) { return !has_place(point); });
  if (points.empty()) return {};
  if (way && crs.ellipsoid) unwind_path(points, turn_of(crs));
  OGREnvelope box = envelope_of(points);
  const Position margin{box.MaxX - box.MinX, box.MaxY - box.MinY};
  box.Merge(box.MinX - margin[0], box.MinY - margin[1]);
  box.Merge(box.MaxX + margin[0], box.MaxY + margin[1]);
  if (!way || !crs.ellipsoid) return box;
  const double turn = turn_of(crs);
  const double clearance = clearance_turns * turn;
  box.MinY = std::max(box.MinY, clearance - turn / 4);
  box.MaxY = std::min(box.MaxY, turn / 4 - clearance);
  if (box.MaxX - box.MinX >= turn) {
    box.MaxX = seam_in(crs, grid) - clearance;
    box.MinX = box.MaxX - turn + 2 * clearance;
  }
  return box;
}

}  // namespace

PolygonPlacer::PolygonPlacer(Crs crs, Grid grid)
    : crs_(crs.wkt.empty() ? grid.crs : std::move(crs)),
      grid_(std::move(grid)),
      to_grid_(transformation(crs_, grid_.crs)),
      near_(surroundings_in(crs_, grid_)) {}

void PolygonPlacer::place(OGRPolygon& shape, std::vector<Polygon>& placed) const {
  OGREnvelope box;
  shape.getEnvelope(&box);
  const std::vector<double> shifts = shifts_to_near(box);
  if (shifts.empty()) return;
  if (!to_grid_) return append(rings_of(shape), placed);
  // A polygon that goes half round the globe may be turned inside out by a regional projection.
  const double half_turn = crs_.ellipsoid ? turn_of(crs_) / 2 : HUGE_VAL;
  if (box.MaxX - box.MinX <= half_turn || near_.MaxX - near_.MinX > 1.99 * half_turn) {
    Polygon polygon = on_map(shape);
    if (is_intact(polygon)) return append(std::move(polygon), placed);
  }
  for (const double shift : shifts) place_part(rings_of(shape), shift, near_, placed);
}

std::vector<double> PolygonPlacer::shifts_to_near(const OGREnvelope& box) const {
  if (near_.IsInit() == 0 || box.MaxY < near_.MinY || box.MinY > near_.MaxY) return {};
  std::vector<double> shifts{0};
  if (crs_.ellipsoid) {
    const double turn = turn_of(crs_);
    const double nearest = turn * std::round((middle_x(near_) - middle_x(box)) / turn);
    shifts = {nearest - turn, nearest, nearest + turn};
  }
  std::erase_if(shifts, [&](double shift) {
    return box.MaxX + shift < near_.MinX || box.MinX + shift > near_.MaxX;
  });
  return shifts;
}

Polygon PolygonPlacer::on_map(OGRPolygon& shape) const {
  // A straight edge is a curve in another CRS.
  OGREnvelope box;
  shape.getEnvelope(&box);
  const double step = std::hypot(box.MaxX - box.MinX, box.MaxY - box.MinY) / 256;
  shape.closeRings();
  if (std::isnormal(step)) shape.segmentize(step);
  Polygon polygon = rings_of(shape);
  for (Vertices& ring : polygon) transform_vertices(*to_grid_, ring);
  return polygon;
}

bool PolygonPlacer::is_intact(const Polygon& polygon) const {
  // Edges from on_map() are short, so one that is a quarter of the equator has crossed a seam.
  const auto is_torn = [&](const Position& a, const Position& b) {
    return !grid_.crs.ellipsoid && std::hypot(a[0] - b[0], a[1] - b[1]) * grid_.crs.unit > 1e7;
  };
  return std::ranges::all_of(polygon, [&](const Vertices& ring) {
    return std::ranges::all_of(ring, has_place) &&
           std::ranges::adjacent_find(ring, is_torn) == ring.end();
  });
}

void PolygonPlacer::place_part(const Polygon& rings, double shift, const OGREnvelope& box,
                               std::vector<Polygon>& placed) const {
  OGRPolygon part;
  for (const Vertices& ring : rings) {
    OGRLinearRing kept;
    for (const auto& [x, y] : ring_within(shifted_east(ring, shift), box)) kept.addPoint(x, y);
    if (kept.getNumPoints() >= 3) part.addRing(&kept);
  }
  if (part.IsEmpty() != 0) return;
  Polygon polygon = on_map(part);
  if (crs_.ellipsoid && !is_intact(polygon)) {
    const double turn = turn_of(crs_);
    const double seam = box.MinX + std::fmod(seam_in(crs_, grid_) - box.MinX + 4 * turn, turn);
    if (seam > box.MinX && seam < box.MaxX) {
      OGREnvelope west = box;
      OGREnvelope east = box;
      west.MaxX = seam - clearance_turns * turn;
      east.MinX = seam + clearance_turns * turn;
      place_part(rings, shift, west, placed);
      return place_part(rings, shift, east, placed);
    }
  }
  const auto is_placed = [](const Vertices& ring) { return std::ranges::all_of(ring, has_place); };
  if (std::ranges::all_of(polygon, is_placed)) return append(std::move(polygon), placed);
  Vertices rest;
  for (const Position& point : polygon[0]) {
    if (has_place(point)) rest.push_back(cell_position(grid_.transform.value(), point));
  }
  if (rest.empty() || intersection(cells_covering(rest, 0), whole(grid_.size)).empty()) return;
  fail(ErrorKind::input,
       "a polygon reaches from the raster to where the job's CRS, '{}', has no place; clip it, or "
       "give another `--dst-crs`",
       grid_.crs.name);
}

void PolygonPlacer::append(Polygon on_map, std::vector<Polygon>& placed) const {
  if (on_map.empty()) return;
  if (to_grid_ && grid_.crs.ellipsoid) unwind_polygon(on_map, turn_of(grid_.crs));
  const auto in_cells = [&](double shift) {
    Polygon polygon = on_map;
    for (Vertices& ring : polygon) {
      for (Position& point : ring)
        point = cell_position(grid_.transform.value(), {point[0] + shift, point[1]});
      if (!std::ranges::all_of(ring, has_place))
        fail(ErrorKind::input, "a coordinate is too large; mend that feature or delete it");
    }
    return polygon;
  };
  const double nearest = turns_toward(grid_, middle_x(envelope_of(on_map[0])));
  Polygon polygon = in_cells(nearest);
  const OGREnvelope box = envelope_of(polygon[0]);
  const auto width = static_cast<double>(grid_.size.width);
  const auto height = static_cast<double>(grid_.size.height);
  if (box.MaxX < -width || box.MinX > 2 * width || box.MaxY < -height || box.MinY > 2 * height)
    return;
  placed.push_back(std::move(polygon));
  if (!grid_.crs.ellipsoid || (box.MinX >= 0 && box.MaxX <= width)) return;
  for (const double turn : {-turn_of(grid_.crs), turn_of(grid_.crs)}) {
    Polygon other = in_cells(nearest + turn);
    const OGREnvelope own = envelope_of(other[0]);
    if (own.MaxX > 0.5 && own.MinX <= width - 0.5) placed.push_back(std::move(other));
  }
}

}  // namespace rasterproc
