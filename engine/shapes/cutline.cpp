#include "shapes/cutline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

/// The first column and the end of each run in a row.
using RowRuns = std::vector<std::pair<std::int64_t, std::int64_t>>;

void divide_row(const Rect& row, RowRuns& runs,
                const std::function<void(const Rect&, bool)>& visit) {
  std::ranges::sort(runs);
  std::int64_t x = row.x;
  const auto visit_up_to = [&](std::int64_t end, bool is_inside) {
    if (end > x) visit({x, row.y, end - x, 1}, is_inside);
    x = end;
  };
  for (auto run = runs.begin(); run != runs.end();) {
    visit_up_to(run->first, false);
    std::int64_t end = run->second;
    for (; run != runs.end() && run->first <= end; ++run) end = std::max(end, run->second);
    visit_up_to(end, true);
  }
  visit_up_to(row.right(), false);
}

}  // namespace

bool Cutline::burn_until(const Rect& cells, const RunVisitor& visit,
                         const std::function<bool()>& is_enough) const {
  polygons_.find(cells, [&](ShapeIndex::Parts parts) {
    for (const ShapeIndex::Part* part : parts) {
      if (!is_enough()) burn(polygons_, *part, cells, Burning::centres, visit);
    }
  });
  return is_enough();
}

// A few rows at a time, since the answer mostly comes with the first.
bool Cutline::touches(const Rect& cells) const {
  constexpr std::int64_t rows = 1024;
  bool has_run = false;
  for (std::int64_t y = cells.y; y < cells.bottom() && !has_run; y += rows)
    burn_until(
        intersection(cells, {cells.x, y, cells.width, rows}), [&](const Rect&) { has_run = true; },
        [&] { return has_run; });
  return has_run;
}

void Cutline::divide(const Rect& cells, const std::function<void(const Rect&, bool)>& visit) const {
  // A strip of rows that has too many runs is begun again with half as many rows.
  constexpr std::size_t most_runs = 1 << 15;
  constexpr std::int64_t most_rows = 1024;
  std::int64_t height = most_rows;
  for (std::int64_t y = cells.y; y < cells.bottom();) {
    height = std::min(height, cells.bottom() - y);
    std::vector<RowRuns> rows(static_cast<std::size_t>(height));
    std::size_t count = 0;
    const auto are_too_many = [&] { return count > most_runs && height > 1; };
    const auto keep = [&](const Rect& run) {
      ++count;
      if (!are_too_many())
        rows[static_cast<std::size_t>(run.y - y)].emplace_back(run.x, run.right());
    };
    if (burn_until({cells.x, y, cells.width, height}, keep, are_too_many)) {
      height /= 2;
      continue;
    }
    for (RowRuns& runs : rows) divide_row({cells.x, y++, cells.width, 1}, runs, visit);
    if (count < most_runs / 4) height = std::min(2 * height, most_rows);
  }
}

void Cutline::describe(const Rect& cells, const std::function<void(std::string_view)>& take) const {
  constexpr std::size_t piece_bytes = 1 << 16;
  std::string text;
  divide(cells, [&](const Rect& run, bool is_inside) {
    text += is_inside ? '+' : '-';
    text += fmt::format_int(run.width).c_str();
    if (text.size() < piece_bytes) return;
    take(text);
    text.clear();
  });
  take(text);
}

}  // namespace rasterproc
