#include "raster/scaled_view.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

struct Projection {
  const GeoTransform& to_cells;
  Size raster;

  /// All cells beyond the raster are alike, so the first stands for the others.
  [[nodiscard]] Point cell_under(std::int64_t column, std::int64_t row) const {
    const double x = static_cast<double>(column) + 0.5;
    const double y = static_cast<double>(row) + 0.5;
    const auto along = [&](std::size_t first, std::int64_t side) {
      const double place = to_cells[first] + x * to_cells[first + 1] + y * to_cells[first + 2];
      return static_cast<std::int64_t>(std::clamp(place, -1.0, static_cast<double>(side)) + 1) - 1;
    };
    return {along(0, raster.width), along(3, raster.height)};
  }

  [[nodiscard]] Rect cells_under(const Rect& pixels) const {
    Point least{raster.width, raster.height};
    Point most{-1, -1};
    for (const std::int64_t row : {pixels.y, pixels.bottom() - 1}) {
      for (const std::int64_t column : {pixels.x, pixels.right() - 1}) {
        const Point cell = cell_under(column, row);
        least = {std::min(least.x, cell.x), std::min(least.y, cell.y)};
        most = {std::max(most.x, cell.x), std::max(most.y, cell.y)};
      }
    }
    return {least.x, least.y, most.x - least.x + 1, most.y - least.y + 1};
  }
};

void draw_part(const Projection& projection, const Rect& pixels, const Rect& cells,
               const WindowRead& read, const std::vector<View>& canvas) {
  std::vector<std::vector<std::byte>> storage;
  std::vector<View> bands;
  for (const View& band : canvas) {
    const auto bytes = static_cast<std::int64_t>(size_of(band.type));
    bands.emplace_back(storage.emplace_back(static_cast<std::size_t>(cells.area() * bytes)).data(),
                       band.type, cells.size(), cells.width * bytes, bytes);
  }
  read(cells, bands);
  std::vector<Point> under(static_cast<std::size_t>(pixels.width));
  for (std::int64_t row = pixels.y; row < pixels.bottom(); ++row) {
    std::int64_t column = pixels.x;
    for (Point& cell : under) cell = projection.cell_under(column++, row);
    for (std::size_t band = 0; band < canvas.size(); ++band) {
      with_type(canvas[band].type, [&](auto zero) {
        std::int64_t x = pixels.x;
        for (const Point& cell : under)
          std::memcpy(canvas[band].address(x++, row),
                      bands[band].address(cell.x - cells.x, cell.y - cells.y), sizeof zero);
      });
    }
  }
}

}  // namespace

void draw_nearest(const GeoTransform& to_cells, Size raster, const WindowRead& read,
                  const std::vector<View>& canvas) {
  constexpr std::int64_t most_cells = 4 << 20;
  const Projection projection{to_cells, raster};
  std::vector<Rect> parts{whole(canvas.at(0).size)};
  while (!parts.empty()) {
    const Rect part = parts.back();
    parts.pop_back();
    const Rect cells = projection.cells_under(part);
    if (cells.area() <= most_cells) {
      draw_part(projection, part, cells, read, canvas);
    } else if (const auto [x, y, width, height] = part; width > height) {
      parts.insert(parts.end(),
                   {{x + width / 2, y, width - width / 2, height}, {x, y, width / 2, height}});
    } else {
      parts.insert(parts.end(),
                   {{x, y + height / 2, width, height - height / 2}, {x, y, width, height / 2}});
    }
  }
}

}  // namespace rasterproc
