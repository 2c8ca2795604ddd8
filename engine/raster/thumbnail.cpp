#include "raster/thumbnail.hpp"

#include <cmath>

#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// The values to draw as black and white: the 2nd and 98th percentiles, or else the extremes.
std::pair<double, double> stretch(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t clipped = values.size() / 50;
  const std::pair inner(values[clipped], values[values.size() - 1 - clipped]);
  return inner.first < inner.second ? inner : std::pair(values.front(), values.back());
}

/// A south-up raster is drawn flipped, or its hills would seem lit from below and look hollow.
bool is_south_up(const Grid& grid) {
  return grid.transform && !grid.crs.wkt.empty() && (*grid.transform)[5] > 0 &&
         (*grid.transform)[1] > 0;
}

}  // namespace

Thumbnail::Thumbnail(Raster raster)
    : raster_(std::move(raster)),
      factor_(divide_up(std::max(raster_.grid.size.width, raster_.grid.size.height), longest_side)),
      size_{divide_up(raster_.grid.size.width, factor_),
            divide_up(raster_.grid.size.height, factor_)},
      pixels_(static_cast<std::size_t>(size_.area())) {}

void Thumbnail::add(const Rect& cells, const std::byte* block) {
  // About sixteen cells are sampled for each pixel, which looks as good as averaging them all.
  const bool averages = raster_.bands[0].resampling == Resampling::average;
  const std::int64_t step = averages ? std::max<std::int64_t>(1, factor_ / 4) : factor_;
  const bool is_picture = raster_.is_picture();
  const std::size_t band_bytes = raster_.values_offset(1);
  std::vector<double> row(static_cast<std::size_t>(cells.width));
  for (std::int64_t y = round_up(cells.y, step); y < cells.bottom(); y += step) {
    const PlaneView view{row.data(), Precision::float64, {cells.x, y, cells.width, 1}, 0};
    unpack(raster_, 0, block, cells, view);
    const std::int64_t line =
        is_south_up(raster_.grid) ? size_.height - 1 - y / factor_ : y / factor_;
    const std::scoped_lock lock(mutex_);
    for (std::int64_t x = round_up(cells.x, step); x < cells.right(); x += step) {
      const double value = *view.at<double>(x, y);
      if (std::isnan(value)) continue;
      Mean& pixel = pixels_[static_cast<std::size_t>(line * size_.width + x / factor_)];
      pixel.sum += value;
      ++pixel.count;
      if (!is_picture) continue;
      const std::byte* cell = block + (y - cells.y) * raster_.block.width + (x - cells.x);
      const auto part = [&](std::size_t band) {
        return std::to_integer<std::uint32_t>(cell[band * band_bytes]);
      };
      for (std::size_t band = 0; band < 4; ++band)
        pixel.colour.at(band) += part(3) * (band < 3 ? part(band) : 1);
    }
  }
}

std::vector<std::uint8_t> Thumbnail::in_own_colours() const {
  std::vector<std::uint8_t> bytes;
  for (const auto& [sum, count, colour] : pixels_) {
    for (std::size_t band = 0; band < 4; ++band) {
      const std::uint32_t weight =
          std::max(1U, band < 3 ? colour[3] : static_cast<std::uint32_t>(count));
      bytes.push_back(static_cast<std::uint8_t>((colour.at(band) + weight / 2) / weight));
    }
  }
  return bytes;
}

std::vector<std::uint8_t> Thumbnail::picture() const {
  if (raster_.is_picture()) return in_own_colours();
  std::vector<double> values;
  for (const auto& [sum, count, own_colour] : pixels_) {
    if (count > 0) values.push_back(sum / count);
  }
  const auto [black, white] = stretch(std::move(values));
  const std::map<int, Colour>& colours = raster_.bands[0].legend.colours;

  std::vector<std::uint8_t> bytes;
  for (const auto& [sum, count, own_colour] : pixels_) {
    const double value = count > 0 ? sum / count : black;
    const double share = (value - black) / (white - black);
    const auto grey = static_cast<std::uint8_t>(
        std::isnan(share) ? 128 : std::lround(255 * std::clamp(share, 0.0, 1.0)));
    const auto own = colours.empty() ? colours.end() : colours.find(static_cast<int>(value));
    const Colour colour = own == colours.end() ? Colour{grey, grey, grey} : own->second;
    bytes.insert(bytes.end(), {colour[0], colour[1], colour[2],
                               count > 0 ? std::uint8_t{255} : std::uint8_t{0}});
  }
  return bytes;
}

}  // namespace rasterproc
