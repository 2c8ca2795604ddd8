// A band as a graph of its valid cells, for the references of operations on the whole raster.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "support/cells.hpp"

namespace rasterproc::test {

using Index = std::size_t;
constexpr Index no_cell = ~Index{0};

struct Way {
  int code;
  int x;
  int y;
};
constexpr std::array<Way, 8> ways{{{1, 1, 0},
                                   {4, 0, 1},
                                   {16, -1, 0},
                                   {64, 0, -1},
                                   {2, 1, 1},
                                   {8, -1, 1},
                                   {32, -1, -1},
                                   {128, 1, -1}}};

/// The valid cells of a band, and those beside each.
struct Net {
  Net(const Cells& band, bool wraps)
      : blank(band.size, [](auto, auto) { return missing; }), beside(band.values.size()) {
    const auto [width, height] = band.size;
    for (std::int64_t cell = 0; cell < width * height; ++cell) {
      if (std::isnan(band.at(cell % width, cell / width))) continue;
      valid.push_back(static_cast<Index>(cell));
      for (std::size_t k = 0; k < ways.size(); ++k) {
        const std::int64_t x =
            wraps ? (cell % width + ways[k].x + width) % width : cell % width + ways[k].x;
        const std::int64_t y = cell / width + ways[k].y;
        beside[valid.back()][k] =
            std::isnan(band.at(x, y)) ? no_cell : static_cast<Index>(y * width + x);
      }
    }
  }

  [[nodiscard]] bool is_outlet(Index cell) const {
    return std::ranges::count(beside[cell], no_cell) > 0;
  }

  [[nodiscard]] Index below(Index cell, const Cells& codes) const {
    const auto way = std::ranges::find(ways, codes.values[cell], &Way::code);
    return way == ways.end() ? no_cell : beside[cell][static_cast<std::size_t>(way - ways.begin())];
  }

  /// The steps from the nearest of `starts`, from 1, through the cells that `may_enter` lets in.
  [[nodiscard]] std::map<Index, int> steps_from(std::vector<Index> starts, std::size_t neighbours,
                                                const auto& may_enter) const {
    std::map<Index, int> steps;
    for (const Index cell : starts) steps[cell] = 1;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      for (std::size_t k = 0; k < neighbours; ++k) {
        const Index next = beside[starts[i]][k];
        if (next != no_cell && may_enter(next) && steps.emplace(next, steps[starts[i]] + 1).second)
          starts.push_back(next);
      }
    }
    return steps;
  }

  Cells blank;
  std::vector<Index> valid;
  std::vector<std::array<Index, 8>> beside;
};

}  // namespace rasterproc::test
