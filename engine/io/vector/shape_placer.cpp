#include "io/vector/shape_placer.hpp"

#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/rect.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {
namespace {

bool has_place(const Position& p) { return std::isfinite(p[0]) && std::isfinite(p[1]); }

/// Points that have no place in the other CRS become NaN.
void transform_vertices(const Transformation& way, Path& points) {
  const GdalMessages ignored;
  std::vector<double> x;
  std::vector<double> y;
  for (const Position& point : points) {
    x.push_back(point[0]);
    y.push_back(point[1]);
  }
  std::vector<int> succeeded(points.size());
  OCTTransformEx(way.get(), static_cast<int>(points.size()), x.data(), y.data(), nullptr,
                 succeeded.data());
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = succeeded[i] != 0 ? Position{x[i], y[i]} : Position{NAN, NAN};
}

OGREnvelope envelope_of(const Path& points) {
  OGREnvelope box;
  for (const Position& point : points) {
    if (has_place(point)) box.Merge(point[0], point[1]);
  }
  return box;
}

double middle_x(const OGREnvelope& box) { return (box.MinX + box.MaxX) / 2; }

/// Adds vertices evenly along each edge, so that none is much longer than `step`.
Path densified(const Path& path, double step) {
  Path dense{path.front()};
  for (std::size_t i = 1; i < path.size(); ++i) {
    const Position way{path[i][0] - path[i - 1][0], path[i][1] - path[i - 1][1]};
    const int pieces = static_cast<int>(std::hypot(way[0], way[1]) / step - 0.01) + 1;
    for (int piece = 1; piece < pieces; ++piece)
      dense.push_back(
          {path[i - 1][0] + piece * way[0] / pieces, path[i - 1][1] + piece * way[1] / pieces});
    dense.push_back(path[i]);
  }
  return dense;
}

Path shifted_east(Path points, double by) {
  for (Position& point : points) point[0] += by;
  return points;
}

/// Takes the jumps of a turn out of a path's longitudes.
void unwind_path(Path& points, double turn) {
  for (std::size_t i = 1; i < points.size(); ++i)
    points[i][0] += turn * std::round((points[i - 1][0] - points[i][0]) / turn);
}

/// Mends a polygon that a transformation to longitudes has cut at the antimeridian. Returns how
/// many times over it then holds its ground.
int unwind_polygon(Polygon& polygon, double turn) {
  for (Path& ring : polygon) {
    unwind_path(ring, turn);
    const double offset = middle_x(envelope_of(polygon[0])) - middle_x(envelope_of(ring));
    ring = shifted_east(std::move(ring), turn * std::round(offset / turn));
  }
  const auto circles_a_pole = [turn](const Path& ring) {
    return std::abs(ring.back()[0] - ring.front()[0]) > turn / 2;
  };
  if (!circles_a_pole(polygon[0])) return 1;
  // Such a ring is closed through the pole. It repeats in each turn, and so must its holes.
  const OGREnvelope outer = envelope_of(polygon[0]);
  const double pole = std::copysign(turn / 4, outer.MinY + outer.MaxY);
  Polygon repeated;
  for (const Path& ring : polygon) {
    if (!circles_a_pole(ring)) {
      for (const int turns : {-2, -1, 0, 1, 2})
        repeated.push_back(shifted_east(ring, turns * turn));
      continue;
    }
    const double onward = std::copysign(turn, ring.back()[0] - ring.front()[0]);
    Path& cap = repeated.emplace_back();
    for (const int turns : {-2, -1, 0, 1, 2})
      std::ranges::copy(shifted_east(ring, turns * onward), std::back_inserter(cap));
    cap.insert(cap.end(), {{cap.back()[0], pole}, {cap.front()[0], pole}});
  }
  polygon = std::move(repeated);
  return 5;
}

/// A share of a turn, by which a cut keeps clear of a seam or a pole: 4 mm on the Earth.
constexpr double clearance_turns = 1e-10;

/// The longitude in `crs` at which the grid's projection tears the globe open.
double seam_in(const Crs& crs, const Grid& grid) {
  return (OSRGetNormProjParm(to_gdal(grid.crs).get(), SRS_PP_CENTRAL_MERIDIAN, 0, nullptr) / 360 +
          0.5) *
         turn_of(crs);
}

/// The box round a grid in `crs`, with as much again on each side. It has no extent if no part of
/// the grid has a place there.
OGREnvelope surroundings_in(const Crs& crs, const Grid& grid) {
  constexpr int steps = 64;
  Path points;
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column)
      points.push_back(map_position(grid.transform.value(),
                                    static_cast<double>(grid.size.width * column) / steps,
                                    static_cast<double>(grid.size.height * row) / steps));
  }
  const auto way = transformation(grid.crs, crs);
  if (way) transform_vertices(way, points);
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

ShapePlacer::ShapePlacer(Crs crs, Grid grid, Placing placing)
    : crs_(crs.wkt.empty() ? grid.crs : std::move(crs)),
      grid_(with_transform(std::move(grid))),
      placing_(placing),
      to_grid_(transformation(crs_, grid_.crs)),
      near_(surroundings_in(crs_, grid_)) {}

Shape ShapePlacer::place(const Shape& own) const {
  Shape placed;
  for (const Polygon& polygon : own.polygons) place_polygon(polygon, placed);
  for (const Path& line : own.lines) place_line(line, placed);
  for (const Position& point : own.points) {
    Path one{point};
    if (to_grid_ && shifts_to_near(envelope_of(one)).empty()) continue;
    if (to_grid_) transform_vertices(to_grid_, one);
    if (!has_place(one[0])) continue;
    one[0][0] += turns_toward(grid_, one[0][0]);
    placed.points.push_back(cell_position(grid_.transform.value(), one[0]));
  }
  return placed;
}

void ShapePlacer::place_polygon(const Polygon& rings, Shape& placed) const {
  if (!to_grid_) return append(rings, placed);
  const OGREnvelope box = envelope_of(rings[0]);
  const std::vector<double> shifts = shifts_to_near(box);
  if (shifts.empty()) return;
  // A polygon that goes half round the globe may be turned inside out by a regional projection.
  const double half_turn = crs_.ellipsoid ? turn_of(crs_) / 2 : HUGE_VAL;
  if (box.MaxX - box.MinX <= half_turn || near_.MaxX - near_.MinX > 1.99 * half_turn) {
    Polygon polygon = on_map(rings);
    if (is_intact(polygon)) return append(std::move(polygon), placed);
  }
  for (const double shift : shifts) place_part(rings, shift, near_, placed);
}

void ShapePlacer::place_line(const Path& line, Shape& placed) const {
  if (to_grid_ && !placing_.keeps_lines_whole && shifts_to_near(envelope_of(line)).empty()) return;
  const Path all = to_grid_ ? on_map({line})[0] : line;
  for (auto first = all.begin(); first != all.end();) {
    auto end = first + 1;
    while (end != all.end() && !(to_grid_ && is_broken(end[-1], *end))) ++end;
    Path piece(std::exchange(first, end), end);
    if (!has_place(piece[0])) continue;
    if (to_grid_ && grid_.crs.ellipsoid) unwind_path(piece, turn_of(grid_.crs));
    for (Polygon& copy : in_cells({piece})) {
      placed.lines.push_back(std::move(copy[0]));
      if (placing_.keeps_lines_whole) break;
    }
  }
}

std::vector<double> ShapePlacer::shifts_to_near(const OGREnvelope& box) const {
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

// A straight edge is a curve in another CRS, but one of 100 m is within a millimetre of straight.
Polygon ShapePlacer::on_map(Polygon paths) const {
  const OGREnvelope box = envelope_of(paths[0]);
  const double unit_metres = crs_.unit * (crs_.ellipsoid ? crs_.ellipsoid->semi_major_metres : 1);
  const double step = std::max(std::hypot(box.MaxX - box.MinX, box.MaxY - box.MinY) / 256,
                               placing_.is_cutline ? 0 : 100 / unit_metres);
  for (Path& path : paths) {
    // A hole that lies far outside its polygon must not get millions of points.
    const OGREnvelope own = envelope_of(path);
    const double least = std::hypot(own.MaxX - own.MinX, own.MaxY - own.MinY) / 256;
    if (std::isnormal(step)) path = densified(path, std::max(step, least));
    transform_vertices(to_grid_, path);
  }
  return paths;
}

// Edges from on_map() are short, so one that is a quarter of the equator has crossed a seam.
bool ShapePlacer::is_broken(const Position& a, const Position& b) const {
  return !has_place(a) || !has_place(b) ||
         (!grid_.crs.ellipsoid && std::hypot(a[0] - b[0], a[1] - b[1]) * grid_.crs.unit > 1e7);
}

bool ShapePlacer::is_intact(const Polygon& polygon) const {
  return std::ranges::all_of(polygon, [this](const Path& ring) {
    return has_place(ring[0]) &&
           std::ranges::adjacent_find(ring, std::bind_front(&ShapePlacer::is_broken, this)) ==
               ring.end();
  });
}

void ShapePlacer::place_part(const Polygon& rings, double shift, const OGREnvelope& box,
                             Shape& placed) const {
  Polygon part;
  for (const Path& ring : rings) {
    Path kept = ring_within(shifted_east(ring, shift), {box.MinX, box.MinY}, {box.MaxX, box.MaxY});
    if (kept.size() < 3) continue;
    kept.push_back(kept.front());
    part.push_back(std::move(kept));
  }
  if (part.empty()) return;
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
  const auto is_placed = [](const Path& ring) { return std::ranges::all_of(ring, has_place); };
  if (std::ranges::all_of(polygon, is_placed)) return append(std::move(polygon), placed);
  Path rest;
  for (const Position& point : polygon[0]) {
    if (has_place(point)) rest.push_back(cell_position(grid_.transform.value(), point));
  }
  if (rest.empty() || intersection(cells_covering(rest, 0), whole(grid_.size)).empty()) return;
  fail(ErrorKind::input,
       "a polygon reaches from the raster to where the job's CRS, '{}', has no place; clip it, or "
       "give another `--dst-crs`",
       grid_.crs.name);
}

void ShapePlacer::append(Polygon on_map, Shape& placed) const {
  const int repeats =
      to_grid_ && grid_.crs.ellipsoid ? unwind_polygon(on_map, turn_of(grid_.crs)) : 1;
  std::vector<Polygon> copies = in_cells(on_map);
  if (repeats > 1) copies.resize(1);  // which holds the other turns already
  placed.area_cells += area_of(copies[0]) / repeats;
  const OGREnvelope box = envelope_of(copies[0][0]);
  const auto width = static_cast<double>(grid_.size.width);
  const auto height = static_cast<double>(grid_.size.height);
  if (box.MaxX < -width || box.MinX > 2 * width || box.MaxY < -height || box.MinY > 2 * height)
    return;
  std::ranges::move(copies, std::back_inserter(placed.polygons));
}

std::vector<Polygon> ShapePlacer::in_cells(const Polygon& on_map) const {
  const auto shifted = [&](double shift) {
    Polygon paths = on_map;
    for (Path& path : paths) {
      for (Position& point : path)
        point = cell_position(grid_.transform.value(), {point[0] + shift, point[1]});
      if (!std::ranges::all_of(
              path, [](const Position& p) { return std::abs(p[0]) + std::abs(p[1]) < 1e150; }))
        fail(ErrorKind::input, "a coordinate is too large; mend that feature or delete it");
    }
    return paths;
  };
  const double nearest =
      grid_.crs.ellipsoid ? turns_toward(grid_, middle_x(envelope_of(on_map[0]))) : 0;
  std::vector<Polygon> copies;
  copies.push_back(shifted(nearest));
  if (!grid_.crs.ellipsoid) return copies;
  const OGREnvelope box = envelope_of(copies[0][0]);
  const auto width = static_cast<double>(grid_.size.width);
  if (box.MinX >= 0 && box.MaxX <= width) return copies;
  // A cutline has no cell whose centre it does not reach.
  const double margin = placing_.is_cutline ? 0.5 : 0;
  for (const double turn : {-turn_of(grid_.crs), turn_of(grid_.crs)}) {
    Polygon other = shifted(nearest + turn);
    const OGREnvelope own = envelope_of(other[0]);
    if (own.MaxX > margin && own.MinX <= width - margin) copies.push_back(std::move(other));
  }
  return copies;
}

}  // namespace rasterproc
