#include "support/references.hpp"

#include <map>
#include <tuple>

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

/// The offset of the cell at `distance`, `turns` clockwise from the top. Halves round to even.
Point cell_toward(double turns, double distance) {
  const auto cell = [](double at) { return std::llrint(std::round(at * 1e9) / 1e9); };
  return {cell(distance * std::sin(360 * degree * turns)),
          cell(-distance * std::cos(360 * degree * turns))};
}

std::vector<Point> ray_toward(double turns, int radius) {
  std::vector<Point> ray;
  for (int thirds = 3; thirds <= 3 * radius; ++thirds)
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

}  // namespace

Cells of_windows(const Cells& dem, const std::function<double(const Window3x3&)>& formula) {
  return {dem.size, [&](auto x, auto y) {
            const Window3x3 nine(dem, x, y);
            return std::isnan(nine.p) ? missing : formula(nine);
          }};
}

Cells focal(const Cells& cells, const std::string& stat, double radius, bool circle) {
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
        std::ranges::sort(values);
        return std::isnan(cells.at(x, y)) ? missing : statistics.at(stat)(values);
      }};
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
  return at_valid_cells(dem, [&](Point at) {
    double sum = 0;
    for (int k = 0; k < directions; ++k)
      sum +=
          std::apply(term, angles(dem, at, ray_toward(1.0 * k / directions, radius), Edge::mirror));
    return sum / directions;
  });
}

Cells sky_view(const Cells& dem, int radius, int directions) {
  return mean_over_rays(dem, radius, directions,
                        [](double, double high) { return 1 - std::sin(std::max(high, 0.0)); });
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
      const double metres = k * step_metres;
      const double x = std::round(metres * right * 1e9) / 1e9;
      const double y = std::round(metres * down * 1e9) / 1e9;
      const double before =
          dem.at(at.x + std::llround(std::floor(x)), at.y + std::llround(std::floor(y)));
      const double after =
          dem.at(at.x + std::llround(std::ceil(x)), at.y + std::llround(std::ceil(y)));
      const double height = before + (after - before) * (x - std::floor(x) + y - std::floor(y));
      const double rise = height - dem.at(at.x, at.y) - metres * metres / (2 * 6'371'000);
      is_hidden = is_hidden || std::atan(rise / metres) > altitude * degree;
    }
    return is_hidden;
  });
}

}  // namespace rasterproc::test
