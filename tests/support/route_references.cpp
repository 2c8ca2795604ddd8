// Breaching, spreading water, travel and sight, by their definitions.

#include <set>

#include "support/net.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {
namespace {

double length_of(const Land& land, const Way& way) {
  return std::hypot(way.x * land.width, way.y * land.height);
}

Index index_of(Size size, Point cell) {
  return static_cast<Index>(cell.y * size.width + (cell.x % size.width + size.width) % size.width);
}

/// The cells of the cheapest cut from a pit, without that, or none if there is no way out.
std::vector<Point> cut_from(const Land& land, const Cells& dem, Point pit, double radius,
                            double most_depth) {
  using Place = std::pair<std::int64_t, std::int64_t>;  // row and column, so ties go by row order
  const auto depth_at = [&](Place place) {
    const auto [y, x] = place;
    return dem.at(land.wraps ? (x + 2 * dem.size.width) % dem.size.width : x, y) -
           dem.at(pit.x, pit.y);
  };
  const auto step = [](Place from, const Way& way) {
    return Place{from.first + way.y, from.second + way.x};
  };
  const Place start{pit.y, pit.x};
  std::map<Place, std::pair<float, Place>> cheapest{{start, {0, start}}};
  for (std::set<std::pair<float, Place>> open{{0, start}}; !open.empty();) {
    const float cost = open.begin()->first;
    Place place = open.extract(open.begin()).value().second;
    if (cost > cheapest[place].first) continue;
    if (std::ranges::any_of(ways,
                            [&](const Way& way) { return !(depth_at(step(place, way)) >= 0); })) {
      std::vector<Point> cells;
      for (; place != start; place = cheapest[place].second)
        cells.push_back({place.second, place.first});
      return cells;
    }
    for (const Way& way : ways) {
      const Place next = step(place, way);
      const float total =
          cost + static_cast<float>(depth_at(next)) * static_cast<float>(length_of(land, way));
      if (std::hypot(next.first - pit.y, next.second - pit.x) > radius ||
          depth_at(next) > most_depth || (cheapest.contains(next) && cheapest[next].first <= total))
        continue;
      cheapest[next] = {total, place};
      open.emplace(total, next);
    }
  }
  return {};
}

/// The valid cells, each after all that drain into it.
std::vector<Index> downhill_order(const Land& land, const Net& net, const Cells& codes,
                                  const Cells& surface) {
  const Cells counts = land.accumulation(codes);
  std::vector<Index> order = net.valid;
  std::ranges::sort(
      order, {}, [&](Index cell) { return std::pair(-surface.values[cell], counts.values[cell]); });
  return order;
}

}  // namespace

Cells Land::breached(const Cells& dem, double radius, double most_depth) const {
  const Net net(dem, wraps);
  Cells cut = dem;
  for (const Index pit : net.valid) {
    const double level = dem.values[pit];
    bool is_pit = !net.is_outlet(pit);
    for (std::size_t k = 0; k < ways.size() && is_pit; ++k) {
      const double other = dem.values[net.beside[pit][k]];
      is_pit = other > level || (other == level && 3 * ways[k].y + ways[k].x > 0);
    }
    if (!is_pit) continue;
    const auto [y, x] = std::lldiv(static_cast<std::int64_t>(pit), dem.size.width);
    for (const Point cell : cut_from(*this, dem, {x, y}, radius, most_depth)) {
      double& lowered = cut.values[index_of(dem.size, cell)];
      lowered = std::min(lowered, level);
    }
  }
  return filled(cut);
}

Cells Land::upslope_area(const Cells& surface, double exponent) const {
  const Net net(surface, wraps);
  const Cells codes = directions(surface);
  Cells areas = net.blank;
  for (const Index cell : net.valid) areas.values[cell] = width * height;
  for (const Index cell : downhill_order(*this, net, codes, surface)) {
    std::map<Index, double> shares;
    double sum = 0;
    for (std::size_t k = 0; k < ways.size(); ++k) {
      const Index next = net.beside[cell][k];
      if (next == no_cell || surface.values[next] >= surface.values[cell]) continue;
      const double drop = surface.values[cell] - surface.values[next];
      sum += shares[next] = std::pow(drop / length_of(*this, ways[k]), exponent);
    }
    if (shares.empty() && net.below(cell, codes) != no_cell)
      sum = shares[net.below(cell, codes)] = 1;
    for (const auto& [next, share] : shares) areas.values[next] += areas.values[cell] * share / sum;
  }
  return areas;
}

Cells Land::stream_orders(const Cells& codes, double threshold) const {
  const Net net(codes, wraps);
  const Cells counts = accumulation(codes);
  Cells orders = net.blank;
  std::map<Index, std::multiset<double>> arriving;
  for (const Index cell :
       downhill_order(*this, net, codes, {codes.size, [](auto, auto) { return 0; }})) {
    if (counts.values[cell] < threshold) continue;
    const std::multiset<double>& own = arriving[cell];
    orders.values[cell] = own.empty() ? 1 : *own.rbegin() + (own.count(*own.rbegin()) > 1 ? 1 : 0);
    arriving[net.below(cell, codes)].insert(orders.values[cell]);
  }
  return orders;
}

Cells Land::watersheds(const Cells& codes, const std::vector<Point>& outlets) const {
  Cells numbers(codes.size, [](auto, auto) { return missing; });
  for (std::size_t number = outlets.size(); number > 0; --number)
    numbers.values[index_of(codes.size, outlets[number - 1])] = static_cast<double>(number);
  return downstream(codes, numbers, numbers, 1);
}

std::pair<Cells, Cells> Land::travel(const Cells& friction, const Cells& sources,
                                     const Cells* dem) const {
  const Net net(friction, wraps);
  Cells costs = net.blank;
  Cells nearest = net.blank;
  std::set<std::tuple<double, double, Index>> open;
  for (const Index cell : net.valid) {
    if (std::abs(sources.values[cell]) > 0) open.emplace(0, sources.values[cell], cell);
  }
  while (!open.empty()) {
    const auto [cost, label, cell] = open.extract(open.begin()).value();
    if (!std::isnan(costs.values[cell])) continue;
    costs.values[cell] = cost;
    nearest.values[cell] = label;
    for (std::size_t k = 0; k < ways.size(); ++k) {
      const Index next = net.beside[cell][k];
      if (next == no_cell) continue;
      const auto metres = static_cast<float>(length_of(*this, ways[k]));
      // As a float, so that paths of the same steps tie.
      double step =
          metres * static_cast<float>((friction.values[cell] + friction.values[next]) / 2);
      const auto speed = [](double gradient) { return std::exp(-3.5 * std::abs(gradient + 0.05)); };
      if (dem != nullptr)
        step *= speed(0) / speed((dem->values[cell] - dem->values[next]) / metres);
      open.emplace(cost + step, label, next);
    }
  }
  return {costs, nearest};
}

Cells Land::needed(const Cells& dem, Point observer, double eye_height, double refraction) const {
  const double eye = dem.at(observer.x, observer.y) + eye_height;
  return {
      dem.size, [&](std::int64_t x, std::int64_t y) {
        const auto dx = static_cast<double>(x - observer.x);
        const auto dy = static_cast<double>(y - observer.y);
        const double drop =
            (1 - refraction) * std::pow(std::hypot(dx * width, dy * height), 2) / (2 * 6'371'000);
        const std::int64_t crossings = std::max(std::abs(x - observer.x), std::abs(y - observer.y));
        double most = 0 * dem.at(x, y);
        for (std::int64_t k = 1; k < crossings && !std::isnan(most); ++k) {
          const auto [part, whole] = std::pair<double, double>(k, crossings);
          const double column = static_cast<double>(observer.x) + dx * part / whole;
          const double row = static_cast<double>(observer.y) + dy * part / whole;
          const double ground =
              std::lerp(dem.at(std::llround(std::floor(column)), std::llround(std::floor(row))),
                        dem.at(std::llround(std::ceil(column)), std::llround(std::ceil(row))),
                        column - std::floor(column) + row - std::floor(row));
          const double share = part / whole;
          most = std::fmax(
              most, eye + (ground - drop * share * share - eye) / share - (dem.at(x, y) - drop));
        }
        return most;
      }};
}

}  // namespace rasterproc::test
