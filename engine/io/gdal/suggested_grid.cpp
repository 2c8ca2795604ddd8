#include "io/gdal/suggested_grid.hpp"

#include <gdal_alg.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/rect.hpp"
#include "io/gdal/georeference.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/transformer.hpp"

namespace rasterproc {
namespace {

/// A box on the map. Each bound has an x and a y.
struct MapBounds {
  Position low{HUGE_VAL, HUGE_VAL};
  Position high{-HUGE_VAL, -HUGE_VAL};

  [[nodiscard]] double side(std::size_t axis) const { return high.at(axis) - low.at(axis); }
};

/// Passes over NaN.
MapBounds bounds_of_places(std::span<const Position> places) {
  MapBounds bounds;
  for (const auto& [x, y] : places) {
    bounds.low = {std::fmin(bounds.low[0], x), std::fmin(bounds.low[1], y)};
    bounds.high = {std::fmax(bounds.high[0], x), std::fmax(bounds.high[1], y)};
  }
  return bounds;
}

/// Infinite if either has no place.
double distance_on_map(Position a, Position b) {
  const double distance = std::hypot(a[0] - b[0], a[1] - b[1]);
  return std::isnan(distance) ? HUGE_VAL : distance;
}

/// Evenly spaced points of a raster, from edge to edge, and their places in another CRS.
struct PlacedNet {
  PlacedNet(const GridTransformer& transformer, Size size, std::size_t steps) : steps(steps) {
    const auto part = [steps](std::size_t i, std::int64_t all) {
      return static_cast<double>(i) / static_cast<double>(steps) * static_cast<double>(all);
    };
    for (std::size_t row = 0; row <= steps; ++row) {
      for (std::size_t column = 0; column <= steps; ++column)
        cells.push_back({part(column, size.width), part(row, size.height)});
    }
    places = cells;
    transformer.to_target(places);
  }

  /// The neighbours that are over a quarter of the whole apart, or of which just one has a place.
  /// Between them lies a cut in the map, a limb, or a place at which the projection has no end.
  [[nodiscard]] std::vector<std::array<std::size_t, 2>> breaks() const {
    const MapBounds bounds = bounds_of_places(places);
    const double most = std::max(bounds.side(0), bounds.side(1)) / 4;
    std::vector<std::array<std::size_t, 2>> found;
    const auto check = [&](std::size_t a, std::size_t b) {
      if (std::isnan(places[a][0]) && std::isnan(places[b][0])) return;
      if (distance_on_map(places[a], places[b]) > most) found.push_back({a, b});
    };
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (i % (steps + 1) > 0) check(i - 1, i);
      if (i > steps) check(i - steps - 1, i);
    }
    return found;
  }

  /// The side of a square with the median area that a cell has on the map, or 0 if none has one.
  [[nodiscard]] double usual_cell(Size size) const {
    std::vector<double> areas;
    for (std::size_t i = steps + 1; i < places.size(); ++i) {
      if (i % (steps + 1) == 0) continue;
      const auto [x, y] = places[i];
      const Position left = places[i - 1];
      const Position above = places[i - steps - 1];
      const double area = std::abs((left[0] - x) * (above[1] - y) - (left[1] - y) * (above[0] - x));
      if (area > 0) areas.push_back(area);
    }
    if (areas.empty()) return 0;
    std::ranges::sort(areas);
    return static_cast<double>(steps) *
           std::sqrt(areas[areas.size() / 2] / static_cast<double>(size.width * size.height));
  }

  std::size_t steps;
  std::vector<Position> cells;
  std::vector<Position> places;
};

/// The net's places, and further ones that close in on each break from both sides.
std::vector<Position> places_up_to_breaks(const PlacedNet& net,
                                          const GridTransformer& transformer) {
  std::vector<Position> all = net.places;
  for (const auto& [a, b] : net.breaks()) {
    std::array cells{net.cells[a], net.cells[b]};
    std::array places{net.places[a], net.places[b]};
    for (int halving = 0; halving < 20; ++halving) {
      const Position cell{(cells[0][0] + cells[1][0]) / 2, (cells[0][1] + cells[1][1]) / 2};
      std::array<Position, 1> middle{cell};
      transformer.to_target(middle);
      const bool is_like_first =
          std::isnan(middle[0][0])
              ? std::isnan(places[0][0])
              : distance_on_map(middle[0], places[0]) < distance_on_map(middle[0], places[1]);
      cells.at(is_like_first ? 0 : 1) = cell;
      places.at(is_like_first ? 0 : 1) = middle[0];
    }
    all.insert(all.end(), places.begin(), places.end());
  }
  return all;
}

/// Sets the bounds' x to the shortest stretch of longitudes that has all the places. At least a
/// quarter of it is on the map round `middle`, and it is that map if the places circle the globe.
void wrap_bounds(std::span<const Position> places, double turn, double middle, MapBounds& bounds) {
  const double west = middle - turn / 2;
  std::vector<double> xs;
  for (const Position& place : places) {
    if (!std::isnan(place[0])) xs.push_back(place[0] - turn * std::floor((place[0] - west) / turn));
  }
  std::ranges::sort(xs);
  bounds.low[0] = xs.front();
  bounds.high[0] = xs.back();
  for (std::size_t i = 1; i < xs.size(); ++i) {
    if (xs[i - 1] + turn - xs[i] >= bounds.side(0)) continue;
    bounds.low[0] = xs[i];
    bounds.high[0] = xs[i - 1] + turn;
  }
  if (bounds.side(0) >= 0.99 * turn) {
    bounds.low[0] = west;
    bounds.high[0] = west + turn;
  } else if (bounds.low[0] + bounds.side(0) / 4 > west + turn) {
    bounds.low[0] -= turn;
    bounds.high[0] -= turn;
  }
}

/// Ends bounds that run off toward infinity, as Mercator's do at a pole, `half` from the origin.
void limit_bounds(std::size_t axis, double origin, double half, MapBounds& bounds) {
  double& low = bounds.low.at(axis);
  double& high = bounds.high.at(axis);
  if (high > origin + 1.5 * half && low < origin + half) high = origin + half;
  if (low < origin - 1.5 * half && high > origin - half) low = origin - half;
}

/// The bounds of all that a raster covers in a CRS, or nothing if none of it has a place there.
std::optional<MapBounds> covered_bounds(const PlacedNet& net, const GridTransformer& transformer,
                                        Size size, const Crs& crs) {
  const std::vector<Position> places = places_up_to_breaks(net, transformer);
  MapBounds bounds = bounds_of_places(places);
  if (bounds.side(0) < 0) return std::nullopt;
  const SpatialReference system = to_gdal(crs);
  const Position origin{OSRGetProjParm(system.get(), SRS_PP_FALSE_EASTING, 0, nullptr),
                        OSRGetProjParm(system.get(), SRS_PP_FALSE_NORTHING, 0, nullptr)};
  const std::optional<double> turn = turn_along_x(crs);
  if (turn) wrap_bounds(places, *turn, origin[0], bounds);
  if (turn && crs.ellipsoid) {
    std::array poles{Position{0, -*turn / 4}, Position{0, *turn / 4}};
    transformer.to_source(poles);
    const auto is_inside = [&](Position cell) {
      return cell[0] >= 0 && cell[0] <= static_cast<double>(size.width) && cell[1] >= 0 &&
             cell[1] <= static_cast<double>(size.height);
    };
    if (is_inside(poles[0])) bounds.low[1] = -*turn / 4;
    if (is_inside(poles[1])) bounds.high[1] = *turn / 4;
  } else {
    const double half =
        turn.value_or(2 * std::numbers::pi * OSRGetSemiMajor(system.get(), nullptr) / crs.unit) / 2;
    if (!turn) limit_bounds(0, origin[0], half, bounds);
    limit_bounds(1, origin[1], half, bounds);
  }
  return bounds;
}

/// A grid of square cells from the top left corner of the bounds.
Grid grid_over(const MapBounds& bounds, double cell, const Crs& crs) {
  const auto count = [&](std::size_t axis) {
    return std::llround(std::clamp(bounds.side(axis) / cell, 1.0, 1e15));
  };
  return {
      {count(0), count(1)}, GeoTransform{bounds.low[0], cell, 0, bounds.high[1], 0, -cell}, crs};
}

/// Whether each side of a grid is that of the bounds, to a cell or to a thousandth of them.
bool fits_bounds(const Grid& grid, const MapBounds& bounds) {
  const GeoTransform& t = grid.transform.value();
  const auto [right, bottom] =
      map_position(t, static_cast<double>(grid.size.width), static_cast<double>(grid.size.height));
  return std::max({std::abs(t[0] - bounds.low[0]), std::abs(right - bounds.high[0]),
                   std::abs(t[3] - bounds.high[1]), std::abs(bottom - bounds.low[1])}) <=
         std::max({t[1], bounds.side(0) / 1000, bounds.side(1) / 1000});
}

std::optional<Grid> gdalwarps_grid(const GridTransformer& transformer, const Grid& grid,
                                   const Crs& crs) {
  GeoTransform t{};
  int width = 0;
  int height = 0;
  if (GDALSuggestedWarpOutput(dataset_on(grid).get(), GDALGenImgProjTransform, transformer.handle(),
                              t.data(), &width, &height) != CE_None)
    return std::nullopt;
  return Grid{{width, height}, t, crs};
}

}  // namespace

Grid grid_in(const Crs& crs, const Grid& grid, const std::string& name) {
  if (grid.transform && crs_agree(grid.crs, crs)) return grid;
  if (!grid.transform && grid.control_points.empty() && grid.rpc.empty())
    fail(ErrorKind::input, "{} has no georeferencing, so it has no place on another grid", name);
  const GridTransformer transformer(grid, crs, name);
  const GdalMessages ignored;
  const std::optional<Grid> usual = gdalwarps_grid(transformer, grid, crs);
  const PlacedNet coarse(transformer, grid.size, 16);
  const auto has_no_place = [](const Position& place) { return std::isnan(place[0]); };
  const bool is_smooth =
      std::ranges::none_of(coarse.places, has_no_place) && coarse.breaks().empty();
  if (usual &&
      (crs.wkt.empty() || (is_smooth && fits_bounds(*usual, bounds_of_places(coarse.places)))))
    return *usual;

  const PlacedNet fine(transformer, grid.size, 256);
  const std::optional<MapBounds> bounds = covered_bounds(fine, transformer, grid.size, crs);
  const double usual_cell = fine.usual_cell(grid.size);
  if (!bounds || usual_cell == 0) {
    if (usual) return *usual;
    fail(ErrorKind::input, "cannot reproject {}: none of it has a place in '{}'; check its CRS",
         name, crs.name);
  }
  // Like gdalwarp, keep the count of cells along the diagonal, unless that smears them: the bounds
  // of a raster that the map cuts in two are mostly empty.
  const double coarsest = 4 * usual_cell;
  if (usual && fits_bounds(*usual, *bounds) && (*usual->transform)[1] <= coarsest) return *usual;
  const double cell =
      std::hypot(bounds->side(0), bounds->side(1)) /
      std::hypot(static_cast<double>(grid.size.width), static_cast<double>(grid.size.height));
  return grid_over(*bounds, cell <= coarsest ? cell : usual_cell, crs);
}

Grid widened_to_hold(const Grid& there, const Grid& grid, const std::string& name) {
  if (grid.transform && crs_agree(grid.crs, there.crs)) return there;
  const GridTransformer transformer(grid, there.crs, name);
  const GdalMessages ignored;
  const std::optional<MapBounds> bounds =
      covered_bounds({transformer, grid.size, 256}, transformer, grid.size, there.crs);
  if (!bounds || !fits_bounds(there, *bounds)) return there;
  const GeoTransform& t = there.transform.value();
  const auto edge = [](double cells, double outward) {
    return std::llround(cells + 0.499 * outward);
  };
  const Point first{edge((bounds->low[0] - t[0]) / t[1], -1),
                    edge((bounds->high[1] - t[3]) / t[5], -1)};
  const Rect cells{first.x, first.y, edge((bounds->high[0] - t[0]) / t[1], 1) - first.x,
                   edge((bounds->low[1] - t[3]) / t[5], 1) - first.y};
  return cropped(there, enclosing(cells, whole(there.size)));
}

}  // namespace rasterproc
