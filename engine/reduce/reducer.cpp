#include "reduce/reducer.hpp"

#include <algorithm>
#include <cmath>

#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "reduce/raster_statistics.hpp"

namespace rasterproc {

Raster raster_to_reduce(Size size, std::size_t bands, Precision precision) {
  constexpr std::int64_t most_cells = 1 << 21;
  Size block{256, 256};
  while (block.area() * static_cast<std::int64_t>(bands) > most_cells && block.area() > 256)
    (block.height < block.width ? block.width : block.height) /= 2;
  return {{size},
          {bands, Band{real_type(precision), NAN}},
          intersection(whole(block), whole(size)).size()};
}

// A table's parts have a line each, since they mostly hold different zones.
Measurement merge(const std::vector<Measurement>& parts) {
  std::vector<std::string> lines;
  for (const Measurement& part : parts) {
    if (!part.state.empty()) lines.push_back(part.state);
  }
  std::ranges::sort(lines);
  const bool are_statistics =
      !lines.empty() && std::ranges::all_of(lines, RasterStatistics::is_state);
  return {are_statistics ? RasterStatistics::merged(lines) : join(lines, "\n")};
}

}  // namespace rasterproc
