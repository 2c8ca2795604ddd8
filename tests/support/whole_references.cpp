#include "support/whole_references.hpp"

#include <set>

#include "support/net.hpp"

namespace rasterproc::test {
namespace {

int steepest_code(const Land& land, const Net& net, const Cells& dem, Index cell) {
  int code = 0;
  double most = 0;
  for (std::size_t k = 0; k < ways.size(); ++k) {
    if (net.beside[cell][k] == no_cell) continue;
    const double slope = (dem.values[cell] - dem.values[net.beside[cell][k]]) /
                         std::hypot(ways[k].x * land.width, ways[k].y * land.height);
    if (slope > most) code = ways[k].code;
    most = std::max(most, slope);
  }
  return code;
}

}  // namespace

Cells Land::filled(const Cells& dem) const {
  const Net net(dem, wraps);
  Cells level = net.blank;
  for (const Index cell : net.valid)
    level.values[cell] = net.is_outlet(cell) ? dem.values[cell] : HUGE_VAL;
  // The water sinks wherever it can, until it stands.
  for (std::set<Index> sunk(net.valid.begin(), net.valid.end()); !sunk.empty();) {
    const Index cell = sunk.extract(sunk.begin()).value();
    for (const Index next : net.beside[cell]) {
      if (next == no_cell || std::max(dem.values[next], level.values[cell]) >= level.values[next])
        continue;
      level.values[next] = std::max(dem.values[next], level.values[cell]);
      sunk.insert(next);
    }
  }
  return level;
}

std::pair<Cells, Cells> Land::steepest(const Cells& dem) const {
  const Net net(dem, wraps);
  Cells codes = net.blank;
  Cells flat = net.blank;
  for (const Index cell : net.valid) {
    codes.values[cell] = steepest_code(*this, net, dem, cell);
    flat.values[cell] = codes.values[cell] == 0 && !net.is_outlet(cell) ? 1 : 0;
  }
  for (const Index cell : net.valid) {
    for (std::size_t k = 0; k < ways.size() && flat.values[cell] > 0; ++k) {
      const Index next = net.beside[cell][k];
      if (dem.values[next] > dem.values[cell]) flat.values[cell] = 2;
      if (dem.values[next] == dem.values[cell] && flat.values[next] == 0 && codes.values[cell] == 0)
        codes.values[cell] = ways[k].code;
    }
  }
  return {codes, flat};
}

Cells Land::directions(const Cells& dem) const {
  const Net net(dem, wraps);
  Cells codes = steepest(dem).first;
  const Cells flat = steepest(dem).second;
  const auto steps_from = [&](const auto& is_start) {
    std::vector<Index> starts;
    std::ranges::copy_if(net.valid, std::back_inserter(starts), is_start);
    return net.steps_from(starts, 8, [&](Index cell) { return flat.values[cell] > 0; });
  };
  const auto to_exit =
      steps_from([&](Index cell) { return flat.values[cell] > 0 && codes.values[cell] > 0; });
  auto from_higher = steps_from([&](Index cell) { return flat.values[cell] == 2; });
  for (const auto& [cell, steps] : to_exit) {
    int least = 1 << 30;
    for (std::size_t k = 0; k < ways.size() && steps > 1; ++k) {
      const Index next = net.beside[cell][k];
      if (!to_exit.contains(next) || 2 * to_exit.at(next) - from_higher[next] >= least) continue;
      least = 2 * to_exit.at(next) - from_higher[next];
      codes.values[cell] = ways[k].code;
    }
  }
  return codes;
}

Cells Land::accumulation(const Cells& codes) const {
  return accumulation(codes, {codes.size, [](auto, auto) { return 1; }});
}

Cells Land::accumulation(const Cells& codes, const Cells& weights) const {
  const Net net(codes, wraps);
  Cells counts = net.blank;
  for (const Index cell : net.valid) counts.values[cell] = 0;
  for (const Index source : net.valid) {
    if (std::isnan(weights.values[source])) continue;
    for (Index cell = source; cell != no_cell; cell = net.below(cell, codes))
      counts.values[cell] += weights.values[source];
  }
  return counts;
}

Cells Land::downstream(const Cells& codes, const Cells& streams, const Cells& values,
                       double threshold) const {
  const Net net(codes, wraps);
  Cells found = net.blank;
  for (const Index source : net.valid) {
    Index cell = source;
    while (!(streams.values[cell] >= threshold) && net.below(cell, codes) != no_cell)
      cell = net.below(cell, codes);
    found.values[source] = values.values[cell];
  }
  return found;
}

Cells Land::basins(const Cells& codes) const {
  const Net net(codes, wraps);
  Cells mouths = net.blank;
  int count = 0;
  for (const Index cell : net.valid)
    mouths.values[cell] = net.below(cell, codes) == no_cell ? ++count : 0;
  return downstream(codes, mouths, mouths, 1);
}

Cells Land::hand(const Cells& dem, double threshold) const {
  const Cells level = breached(dem);
  const Cells codes = directions(level);
  const Cells stream = downstream(codes, accumulation(codes), level, threshold);
  return {dem.size, [&](auto x, auto y) { return level.at(x, y) - stream.at(x, y); }};
}

std::pair<Cells, Cells> Land::regions(const Cells& band, bool diagonal) const {
  const Net net(band, wraps);
  Cells numbers = net.blank;
  Cells sizes = net.blank;
  int count = 0;
  for (const Index first : net.valid) {
    if (!std::isnan(numbers.values[first])) continue;
    const auto members = net.steps_from({first}, diagonal ? 8 : 4, [&](Index cell) {
      return band.values[cell] == band.values[first];
    });
    ++count;
    for (const auto& [cell, steps] : members) {
      numbers.values[cell] = count;
      sizes.values[cell] = static_cast<double>(members.size());
    }
  }
  return {numbers, sizes};
}

Cells Land::sieved(const Cells& band, double least_size, bool diagonal) const {
  const Net net(band, wraps);
  const std::pair<Cells, Cells> found = regions(band, diagonal);
  const auto number = [&](Index cell) { return found.first.values[cell]; };
  const auto size = [&](Index cell) { return found.second.values[cell]; };
  std::map<double, Index> largest_neighbour;
  for (const Index cell : net.valid) {
    for (std::size_t k = 0; k < (diagonal ? 8U : 4U); ++k) {
      const Index next = net.beside[cell][k];
      if (next == no_cell || number(next) == number(cell)) continue;
      Index& largest = largest_neighbour.try_emplace(number(cell), next).first->second;
      if (std::pair(size(next), -number(next)) > std::pair(size(largest), -number(largest)))
        largest = next;
    }
  }
  Cells result = band;
  for (const Index start : net.valid) {
    Index cell = start;
    for (std::set<double> seen; size(cell) < least_size &&
                                largest_neighbour.contains(number(cell)) &&
                                seen.insert(number(cell)).second;)
      cell = largest_neighbour[number(cell)];
    if (size(cell) >= least_size) result.values[start] = band.values[cell];
  }
  return result;
}

std::pair<Cells, Cells> Land::distances(const Cells& band) const {
  const Net net(band, wraps);
  std::vector<Index> targets;
  std::ranges::copy_if(net.valid, std::back_inserter(targets),
                       [&](Index cell) { return band.values[cell] != 0; });
  const auto columns = static_cast<Index>(band.size.width);
  const auto apart = [](Index a, Index b) { return std::max(a, b) - std::min(a, b); };
  Cells lengths = net.blank;
  Cells values = net.blank;
  for (Index cell = 0; cell < band.values.size(); ++cell) {
    if (std::isnan(band.values[cell]) && targets.size() < net.valid.size()) continue;
    for (const Index target : targets) {
      const Index across = apart(cell % columns, target % columns);
      const double x =
          width * static_cast<double>(wraps ? std::min(across, columns - across) : across);
      const double y = height * static_cast<double>(apart(cell / columns, target / columns));
      if (std::sqrt(x * x + y * y) >= lengths.values[cell]) continue;
      lengths.values[cell] = std::sqrt(x * x + y * y);
      values.values[cell] = band.values[target];
    }
  }
  return {lengths, values};
}

}  // namespace rasterproc::test
