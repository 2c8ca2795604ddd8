#include "raster/places.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

namespace rasterproc {

Places::Places(const Grid& grid, const Ground& ground, Locator locator)
    : size_(grid.size),
      transform_(grid.transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1})),
      ground_(ground),
      locator_(std::move(locator)) {
  constexpr double node_metres = 2000;
  constexpr double most_cells = 256;
  const CellSize cell = ground.cell_size(size_.height / 2);
  const double cells = node_metres / (std::max(cell.x, cell.y) * ground.unit_metres());
  step_ = static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp(cells, 1.0, most_cells))));
}

std::vector<CellSize> Places::sample_sizes() const {
  constexpr int steps = 16;
  std::vector<Position> points;
  for (int y = 0; y <= steps; ++y) {
    for (int x = 0; x <= steps; ++x)
      points.push_back({0.5 + static_cast<double>((size_.width - 1) * x) / steps,
                        0.5 + static_cast<double>((size_.height - 1) * y) / steps});
  }
  std::vector<CellSize> sizes;
  for (const auto& [latitude, longitude, right, down] : locator_(points)) {
    const CellSize size{std::hypot(right[0], right[1]), std::hypot(down[0], down[1])};
    if (std::isfinite(size.x + size.y)) sizes.push_back(size);
  }
  return sizes;
}

// Finds the columns and rows that go a metre north on the ground, and turns them to the CRS's axes.
Position Places::true_north_at(const Place& place) const {
  if (ground_.varies_by_row()) return {0, 1};
  const auto [right, down] = ground_.orientation();
  const CellSize cell = ground_.cell_size(0);
  const double area = place.right[0] * place.down[1] - place.right[1] * place.down[0];
  const double across = -place.down[0] / area * cell.x;
  const double along = place.right[0] / area * cell.y;
  const Position way{across * right[0] + along * down[0], across * right[1] + along * down[1]};
  return {way[0] / std::hypot(way[0], way[1]), way[1] / std::hypot(way[0], way[1])};
}

void Places::fill(const Rect& frame, Precision precision, std::span<std::byte> table) const {
  const auto [nodes, start] = TileTable{.place_step = step_}.areas(frame)[0];
  const std::array head{static_cast<std::int32_t>(nodes.x), static_cast<std::int32_t>(nodes.y),
                        static_cast<std::int32_t>(nodes.width),
                        std::countr_zero(static_cast<std::uint64_t>(step_))};
  std::memcpy(table.data(), head.data(), sizeof head);
  const auto put = [&](std::int64_t entry, const auto& numbers) {
    with_type(precision, [&]<typename Real>(Real) {
      std::ranges::copy(numbers, reinterpret_cast<Real*>(table.data()) + entry);
    });
  };
  put(8, transform_);

  const double unit = ground_.unit_metres();
  std::int64_t entry = start;
  for (std::int64_t y = nodes.y; locator_ && y < nodes.bottom(); ++y) {
    std::vector<Position> row;
    for (std::int64_t x = nodes.x; x < nodes.right(); ++x)
      row.push_back({static_cast<double>(x * step_) + 0.5, static_cast<double>(y * step_) + 0.5});
    for (const Place& place : locator_(row)) {
      const Position north = true_north_at(place);
      put(entry, std::array{place.latitude * 180 / std::numbers::pi, std::cos(place.longitude),
                            std::sin(place.longitude), north[0], north[1], place.right[0] / unit,
                            place.right[1] / unit, place.down[0] / unit, place.down[1] / unit});
      entry += TileTable::entries_per_place;
    }
  }
}

}  // namespace rasterproc
