#include "support/references.hpp"

#include <map>
#include <tuple>

#include "support/sky_references.hpp"

namespace rasterproc::test {
namespace {

using Sample = std::vector<double>;

double total(const Sample& values) { return std::accumulate(values.begin(), values.end(), 0.0); }
double mean(const Sample& values) { return total(values) / static_cast<double>(values.size()); }

/// The reference for each statistic, as a function of a window's sorted values.
const std::map<std::string, double (*)(const Sample&)> statistics{
    {"mean", mean},
    {"sum", total},
    {"min", [](const Sample& v) { return v.front(); }},
    {"max", [](const Sample& v) { return v.back(); }},
    {"range", [](const Sample& v) { return v.back() - v.front(); }},
    {"stddev",
     [](const Sample& v) {
       Sample squares;
       const double centre = mean(v);
       for (const double value : v) squares.push_back((value - centre) * (value - centre));
       return std::sqrt(mean(squares));
     }},
    {"median", [](const Sample& v) { return (v[(v.size() - 1) / 2] + v[v.size() / 2]) / 2; }},
    {"mode", [](const Sample& v) {
       std::map<double, int> counts;
       for (const double value : v) ++counts[value];
       return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
           ->first;
     }}};

/// A statistic of some values, which is missing if there are none.
double statistic_of(Sample values, const std::string& stat, double percent) {
  if (values.empty()) return missing;
  std::ranges::sort(values);
  if (stat != "percentile") return statistics.at(stat)(values);
  const double rank = percent / 100 * static_cast<double>(values.size() - 1);
  return std::lerp(values.at(static_cast<std::size_t>(std::floor(rank))),
                   values.at(static_cast<std::size_t>(std::ceil(rank))), rank - std::floor(rank));
}

/// The least-squares slope, as the mean of the slopes between all pairs, weighted by run squared.
double trend_of(const Sample& numbers, const Sample& values) {
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      products += (values[i] - values[j]) * (numbers[i] - numbers[j]);
      squares += std::pow(numbers[i] - numbers[j], 2);
    }
  }
  return values.size() < 2 ? missing : products / squares;
}

/// A statistic of the valid `values` of a stack's cell, which are in the layers with `numbers`.
double series_statistic(const Sample& numbers, const Sample& values, const std::string& stat,
                        double percent) {
  if (stat == "count") return static_cast<double>(values.size());
  if (values.empty()) return missing;
  const auto number_at = [&](auto found) { return *(numbers.begin() + (found - values.begin())); };
  if (stat == "argmin") return number_at(std::ranges::min_element(values));
  if (stat == "argmax") return number_at(std::ranges::max_element(values));
  if (stat == "first") return values.front();
  if (stat == "last") return values.back();
  return stat == "trend" ? trend_of(numbers, values) : statistic_of(values, stat, percent);
}

/// The offset of the cell at `distance`, `turns` clockwise from the top. Halves round to even.
Point cell_toward(double turns, double distance) {
  const auto cell = [](double at) { return std::llrint(std::round(at * 1e9) / 1e9); };
  return {cell(distance * std::sin(360 * degree * turns)),
          cell(-distance * std::cos(360 * degree * turns))};
}

std::vector<Point> ray_toward(double turns, int nearest, int radius) {
  std::vector<Point> ray;
  for (int thirds = 3 * nearest; thirds <= 3 * radius; ++thirds)
    ray.push_back(cell_toward(turns, thirds / 3.0));
  return ray;
}

/// The smallest and the largest elevation angle along a ray, in radians.
std::pair<double, double> angles(const Cells& dem, Point at, const std::vector<Point>& ray,
                                 Edge edge) {
  std::vector<double> seen;
  for (const auto [dx, dy] : ray) {
    const double rise = dem.at(at.x + dx, at.y + dy, edge) - dem.at(at.x, at.y);
    if (!std::isnan(rise)) seen.push_back(std::atan(rise / std::hypot(2 * dx, 3 * dy)));
  }
  return seen.empty() ? std::pair(0.0, 0.0)
                      : std::pair(std::ranges::min(seen), std::ranges::max(seen));
}

Cells at_valid_cells(const Cells& dem, const std::function<double(Point)>& formula) {
  return {dem.size, [&](auto x, auto y) {
            return std::isnan(dem.at(x, y)) ? missing : formula({x, y});
          }};
}

Cells mean_over_rays_beyond(const Cells& dem, int nearest, int radius, int directions,
                            const std::function<double(double, double)>& term) {
  std::vector<std::vector<Point>> rays;
  while (std::ssize(rays) < directions)
    rays.push_back(ray_toward(static_cast<double>(rays.size()) / directions, nearest, radius));
  return at_valid_cells(dem, [&](Point at) {
    double sum = 0;
    for (const std::vector<Point>& ray : rays)
      sum += std::apply(term, angles(dem, at, ray, Edge::mirror));
    return sum / directions;
  });
}

/// A cell's value. One cell beyond the raster, the ground is extrapolated linearly.
double extrapolated(const Cells& dem, std::int64_t x, std::int64_t y) {
  const std::int64_t column = std::clamp<std::int64_t>(x, 0, dem.size.width - 1);
  const std::int64_t row = std::clamp<std::int64_t>(y, 0, dem.size.height - 1);
  if (x != column) return 2 * extrapolated(dem, column, y) - extrapolated(dem, 2 * column - x, y);
  return y == row ? dem.at(x, y) : 2 * dem.at(x, row) - dem.at(x, 2 * row - y);
}

/// The cosine of the angle to a sun in the north-west, or 0 in the shade.
double north_west_light(const Window3x3& nine, double altitude) {
  return std::max(0.0, std::cos(nine.slope()) * std::sin(altitude * degree) +
                           std::sin(nine.slope()) * std::cos(altitude * degree) *
                               std::cos(315 * degree - nine.aspect()));
}

/// The sum of a term of each valid cell over any square, by a summed-area table.
class SummedArea {
 public:
  SummedArea(const Cells& cells, const std::function<double(double)>& term)
      : sums_(cells.size, Sample()) {
    for (std::int64_t y = 0; y < cells.size.height; ++y) {
      double row = 0;
      for (std::int64_t x = 0; x < cells.size.width; ++x) {
        row += std::isnan(cells.at(x, y)) ? 0 : term(cells.at(x, y));
        sums_.values.push_back(row + up_to(x, y - 1));
      }
    }
  }

  [[nodiscard]] double around(Point at, std::int64_t radius) const {
    const Point before{at.x - radius - 1, at.y - radius - 1};
    const Point last{at.x + radius, at.y + radius};
    return up_to(last.x, last.y) - up_to(before.x, last.y) - up_to(last.x, before.y) +
           up_to(before.x, before.y);
  }

 private:
  [[nodiscard]] double up_to(std::int64_t x, std::int64_t y) const {
    return x < 0 || y < 0 ? 0 : sums_.at(x, y, Edge::clamp);
  }

  Cells sums_;
};

}  // namespace

Window3x3 window_with_edges(const Cells& dem, Point at) {
  const Cells nine({3, 3}, [&](auto x, auto y) {
    const double value = extrapolated(dem, at.x + x - 1, at.y + y - 1);
    return std::isnan(value) ? dem.at(at.x, at.y) : value;
  });
  return {nine, 1, 1};
}

Cells of_windows(const Cells& dem, const std::function<double(const Window3x3&)>& formula) {
  return {dem.size, [&](auto x, auto y) {
            const Window3x3 nine(dem, x, y);
            return std::isnan(nine.p) ? missing : formula(nine);
          }};
}

Cells focal(const Cells& cells, const std::string& stat, double radius, bool circle, bool fill,
            double percent) {
  const auto reach = static_cast<std::int64_t>(radius);
  return {
      cells.size, [&](std::int64_t x, std::int64_t y) {
        Sample values;
        for (auto dy = std::max(-reach, -y); dy <= std::min(reach, cells.size.height - y); ++dy) {
          for (auto dx = std::max(-reach, -x); dx <= std::min(reach, cells.size.width - x); ++dx) {
            const bool is_inside =
                !circle || static_cast<double>(dx * dx + dy * dy) <= radius * radius;
            if (const double value = cells.at(x + dx, y + dy); is_inside && !std::isnan(value))
              values.push_back(value);
          }
        }
        return std::isnan(cells.at(x, y)) && !fill ? missing : statistic_of(values, stat, percent);
      }};
}

Cells series(const std::vector<Cells>& layers, const std::string& stat, double percent) {
  return {layers.at(0).size, [&](std::int64_t x, std::int64_t y) {
            Sample numbers;
            Sample values;
            for (std::size_t i = 0; i < layers.size(); ++i) {
              if (std::isnan(layers[i].at(x, y))) continue;
              numbers.push_back(static_cast<double>(i + 1));
              values.push_back(layers[i].at(x, y));
            }
            return series_statistic(numbers, values, stat, percent);
          }};
}

Cells fill_voids(const Cells& cells, double radius) {
  return {
      cells.size, [&](std::int64_t x, std::int64_t y) {
        if (!std::isnan(cells.at(x, y))) return cells.at(x, y);
        double sum = 0;
        double weights = 0;
        for (int ray = 0; ray < 8; ++ray) {
          const Point step = cell_toward(ray / 8.0, 1);
          Point far = step;
          while (std::hypot(far.x, far.y) <= radius && std::isnan(cells.at(x + far.x, y + far.y)))
            far = {far.x + step.x, far.y + step.y};
          const double distance = std::hypot(far.x, far.y);
          if (distance > radius) continue;
          sum += cells.at(x + far.x, y + far.y) / distance;
          weights += 1 / distance;
        }
        return weights > 0 ? sum / weights : missing;
      }};
}

Cells diffused(const Cells& cells, double contrast) {
  return at_valid_cells(cells, [&](Point at) {
    const double own = cells.at(at.x, at.y);
    double gain = 0;
    for (const auto& [dx, dy] : {Point{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const double rise = cells.at(at.x + dx, at.y + dy) - own;
      if (!std::isnan(rise)) gain += rise * std::exp(-std::pow(rise / contrast, 2));
    }
    return own + gain / 5;
  });
}

Cells gaussian(const Cells& cells, double sigma) {
  const auto reach = static_cast<int>(std::ceil(3 * sigma));
  return at_valid_cells(cells, [&](Point at) {
    double sum = 0;
    double weights = 0;
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx) {
        const double value = cells.at(at.x + dx, at.y + dy);
        const double weight = std::exp(-std::pow(std::hypot(dx, dy) / sigma, 2) / 2);
        sum += std::isnan(value) ? 0 : weight * value;
        weights += std::isnan(value) ? 0 : weight;
      }
    }
    return sum / weights;
  });
}

Cells local_relief(const Cells& cells, double radius) {
  const Cells means = focal(cells, "mean", radius, false);
  return {cells.size, [&](auto x, auto y) { return cells.at(x, y) - means.at(x, y); }};
}

Cells convolved(const Cells& cells, const Cells& weights) {
  const auto [width, height] = weights.size;
  return at_valid_cells(cells, [&, w = width, h = height](Point at) {
    double sum = 0;
    for (std::int64_t k = 0; k < w * h; ++k)
      sum += weights.at(k % w, k / w) * cells.at(at.x + k % w - w / 2, at.y + k / w - h / 2);
    return sum;
  });
}

Cells mean_over_rays(const Cells& dem, int radius, int directions,
                     const std::function<double(double, double)>& term) {
  return mean_over_rays_beyond(dem, 1, radius, directions, term);
}

Cells sky_view(const Cells& dem, int radius, int directions, int nearest) {
  return mean_over_rays_beyond(dem, nearest, radius, directions, [](double, double high) {
    return 1 - std::sin(std::max(high, 0.0));
  });
}

Cells local_dominance(const Cells& dem, int nearest, int farthest, double height) {
  return at_valid_cells(dem, [&](Point at) {
    double sum = 0;
    double flat = 0;
    for (int k = 24 * nearest; k < 24 * (farthest + 1); ++k) {
      const int d = k / 24;
      const auto [dx, dy] = cell_toward(k % 24 / 24.0, d);
      sum += std::fmax(0, dem.at(at.x, at.y) + height - dem.at(at.x + dx, at.y + dy, Edge::clamp)) *
             (2 * d + 1) / d;
      flat += height * (2 * d + 1) / d;
    }
    return sum / flat;
  });
}

Cells geomorphons(const Cells& dem, int radius, double flat_degrees) {
  const std::vector<std::string> forms{"11188999:", "11888999", "1466779", "446667", "44566",
                                       "3355",      "333",      "33",      "2"};
  return at_valid_cells(dem, [&](Point at) {
    std::array<std::size_t, 2> lower_and_higher{};
    for (int k = 0; k < 8; ++k) {
      std::vector<Point> ray;
      const Point step = cell_toward(k / 8.0, 1);
      for (int i = 1; i * std::hypot(step.x, step.y) < radius; ++i)
        ray.push_back({i * step.x, i * step.y});
      const auto [low, high] = angles(dem, at, ray, Edge::nodata);
      const double excess = std::abs(high) - std::abs(low);
      if (std::max(std::abs(low), std::abs(high)) > flat_degrees * degree &&
          std::abs(excess) > 1e-12)
        ++lower_and_higher.at(excess > 0 ? 1 : 0);
    }
    return forms[lower_and_higher[0]][lower_and_higher[1]] - '0';
  });
}

Cells shadow(const Cells& dem, double azimuth, double altitude, double radius) {
  const double right = std::sin(azimuth * degree) / 2;
  const double down = -std::cos(azimuth * degree) / 3;
  const double step_metres = 1 / std::max(std::abs(right), std::abs(down));
  return at_valid_cells(dem, [&](Point at) {
    bool is_hidden = false;
    for (int k = 1; k * step_metres * std::hypot(right, down) <= radius; ++k) {
      const double tangent = tangent_to_crossing(dem, at, right, down, k * step_metres);
      is_hidden = is_hidden || std::atan(tangent) > altitude * degree;
    }
    return is_hidden;
  });
}

Cells hillshade_with_edges(const Cells& dem) {
  return at_valid_cells(
      dem, [&](Point at) { return 1 + 254 * north_west_light(window_with_edges(dem, at), 45); });
}

Cells vat(const Cells& dem, const std::string& preset) {
  struct Settings {
    double altitude, most_slope, least_openness, most_openness, least_sky;
    int nearest, radius;
  };
  const Settings given = std::map<std::string, Settings>{{"general", {35, 50, 68, 93, 0.7, 1, 10}},
                                                         {"flat", {15, 15, 85, 93, 0.9, 8, 20}},
                                                         {"steep", {55, 60, 55, 95, 0.55, 1, 10}}}
                             .at(preset);
  const auto stretch = [](double value, double low, double high) {
    return std::clamp((value - low) / (high - low), 0.0, 1.0);
  };
  const Cells sky = sky_view(dem, given.radius, 16, given.nearest);
  const Cells openness = mean_over_rays_beyond(
      dem, given.nearest, given.radius, 16, [](double, double high) { return 90 - high / degree; });
  return at_valid_cells(dem, [&](Point at) {
    Window3x3 nine = window_with_edges(dem, at);
    nine.p = (nine.z[5] - nine.z[3]) / 4;  // Zevenbergen and Thorne's gradient
    nine.q = (nine.z[1] - nine.z[7]) / 6;
    const double base = (north_west_light(nine, given.altitude) + 1 -
                         stretch(nine.slope() / degree, 0, given.most_slope)) /
                        2;
    const double open = stretch(openness.at(at.x, at.y), given.least_openness, given.most_openness);
    const double overlay = base <= 0.5 ? 2 * base * open : 1 - 2 * (1 - base) * (1 - open);
    return overlay * (0.75 + 0.25 * stretch(sky.at(at.x, at.y), given.least_sky, 1));
  });
}

Cells mstp(const Cells& dem, std::int64_t step, std::int64_t count, double lightness) {
  // The tests' heights are multiples of 1/256, so these sums are exact.
  const double base = range_of(dem).first;
  const SummedArea counts(dem, [](double) { return 1; });
  const SummedArea sums(dem, [&](double z) { return z - base; });
  const SummedArea squares(dem, [&](double z) { return (z - base) * (z - base); });
  return at_valid_cells(dem, [&](Point at) {
    double most = 0;
    for (std::int64_t radius = step; radius <= step * count; radius += step) {
      const double average = sums.around(at, radius) / counts.around(at, radius);
      const double variance =
          squares.around(at, radius) / counts.around(at, radius) - average * average;
      if (variance > 0)
        most = std::max(most, std::abs(dem.at(at.x, at.y) - base - average) / std::sqrt(variance));
    }
    return 255 * (1 - std::exp(-lightness * most));
  });
}

Cells blended(const Cells& cells, const std::vector<RampStop>& stops) {
  return at_valid_cells(cells, [&](Point at) {
    const double cell = cells.at(at.x, at.y);
    const auto above = std::ranges::upper_bound(stops, cell, {}, &RampStop::value);
    if (above == stops.begin()) return stops.front().level;
    if (above == stops.end()) return stops.back().level;
    const RampStop& below = *(above - 1);
    return std::lerp(below.level, above->level,
                     (cell - below.value) / (above->value - below.value));
  });
}

std::pair<double, double> range_of(const Cells& cells) {
  Sample valid = cells.values;
  std::erase_if(valid, [](double value) { return std::isnan(value); });
  return {std::ranges::min(valid), std::ranges::max(valid)};
}

Cells reclassified(const Cells& cells, const std::vector<std::array<double, 3>>& rows) {
  return at_valid_cells(cells, [&](Point at) {
    for (const auto& [low, high, value] : rows) {
      if (low <= cells.at(at.x, at.y) && cells.at(at.x, at.y) < high) return value;
    }
    for (const auto& [low, high, value] : rows) {
      if (cells.at(at.x, at.y) == high) return value;
    }
    return missing;
  });
}

}  // namespace rasterproc::test
