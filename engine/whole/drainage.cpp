#include "whole/drainage.hpp"

#include <tuple>

#include "core/fail.hpp"
#include "whole/links.hpp"

namespace rasterproc::operations {

Paths::Paths(DeviceTile& tile, DeviceArray codes, DeviceArray offsets)
    : links(tile.plane()), tile_(tile), codes_(std::move(codes)), offsets_(std::move(offsets)) {
  tile.queue.launch("link_paths", tile.size, tile.size, codes_, offsets_, links);
}

DeviceArray Paths::ends() {
  DeviceArray ends = tile_.ends_of(std::move(links));
  const DeviceArray found = tile_.list({tile_.size});
  tile_.launch("find_circle", codes_, offsets_, ends, found);
  if (const int cell = tile_.values_of<int>(found)[0]; cell < tile_.size)
    refuse_circle(tile_.place_of(cell));
  return ends;
}

Drainage::Drainage(WholeRaster& raster, Stops stops)
    : raster_(raster),
      stops_(std::move(stops)),
      codes_(raster),
      is_valid_(raster.per_node<bool>()) {
  raster.sweep_on_host([this](const Tile& tile) { check(tile); });
}

std::uint8_t Drainage::checked_code(double value, Point cell) const {
  if (const std::optional<std::uint8_t> code = codes_.byte_for(value)) return *code;
  fail(ErrorKind::input,
       "the cell in column {}, row {} holds {:.9g}, which is no flow direction in {}; give "
       "directions as flow_direction makes them from a filled elevation model, or name another "
       "program's with the parameter 'codes'; or if that marks missing cells, give it as "
       "`--src-nodata`",
       cell.x, cell.y, value, codes_.description());
}

// Only a block with a negative code, or a bad one, is stored as anything but bytes.
void Drainage::read_codes(const TypedPlane& into) const {
  raster_.inputs[0]->visit(into.cells, [&](const TypedPlane& part) {
    if (part.type == PixelType::uint8) return copy_plane(part, into);
    HostPlane<double> values(PixelType::float64, part.cells.size());
    copy_plane(part, values.of(part.cells));
    auto value = values.begin();
    for (std::int64_t y = part.cells.y; y < part.cells.bottom(); ++y) {
      for (std::int64_t x = part.cells.x; x < part.cells.right(); ++x)
        *into.at<std::uint8_t>(x, y) = checked_code(*value++, {x, y});
    }
  });
}

void Drainage::check(const Tile& tile) {
  HostPlane<std::uint8_t> bytes(PixelType::uint8, tile.cells.size());
  const TypedPlane codes = bytes.of(tile.cells);
  read_codes(codes);
  std::array<bool, DirectionCodes::missing + 1> occurs{};
  for (const std::uint8_t code : bytes) occurs[code] = true;
  for (std::uint8_t code = 0; code < DirectionCodes::missing; ++code) {
    if (!occurs[code] || codes_.byte_for(code)) continue;
    const std::int64_t at = std::ranges::find(bytes, code) - bytes.begin();
    std::ignore =
        checked_code(code, {tile.cells.x + at % tile.width, tile.cells.y + at / tile.width});
  }
  for (Node node = tile.first_node; const int cell : tile.border()) {
    const auto [x, y] = tile.place_of(cell);
    is_valid_[node++] = *codes.at<std::uint8_t>(x, y) != DirectionCodes::missing;
  }
}

Paths Drainage::paths_in(DeviceTile& tile) const {
  DeviceArray codes =
      tile.load(PixelType::uint8, DirectionCodes::missing, [this](const TypedPlane& band) {
        read_codes(band);
        if (stops_) stops_(band, codes_.path_end());
      });
  const auto code_in_ring = [this](Node node) {
    return is_valid_[node] ? codes_.path_end() : DirectionCodes::missing;
  };
  tile.scatter(codes, tile.list(tile.ring()),
               tile.list(PixelType::uint8, tile.for_ring<int>(code_in_ring)));
  Values<int> offsets(DirectionCodes::missing + 1);
  for (const auto& [code, step] : directions_on(raster_.orientation))
    offsets[codes_.from_esri()[code]] = tile.offset_of(step);
  return {tile, std::move(codes), tile.list(offsets)};
}

void Drainage::carry_upstream(const EndValues& values_at, Store* result) {
  auto* const next = raster_.per_node<Node>();
  auto* const end_values = raster_.per_node<double>();
  raster_.sweep([&](DeviceTile& tile) {
    const DeviceArray ends = paths_in(tile).ends();
    const DeviceArray lasts = tile.gather(ends, tile.list(tile.border()));
    std::ranges::copy(tile.values_of<double>(tile.gather(values_at(tile, ends), lasts)),
                      end_values + tile.first_node);
    for (Node node = tile.first_node; const int last : tile.values_of<int>(lasts)) {
      const bool leaves = last != no_cell && !tile.holds(tile.place_of(last));
      next[node] = leaves ? tile.node_of(last) : node;
      if (leaves && next[node] == node) refuse_circle(raster_.tiling.place_of(node));
      ++node;
    }
  });

  skip_to_ends(
      next, raster_.tiling.nodes(), [this] { raster_.poll(); },
      [this](Node node) { refuse_circle(raster_.tiling.place_of(node)); });

  raster_.sweep([&](DeviceTile& tile) {
    const DeviceArray ends = paths_in(tile).ends();
    const DeviceArray values = values_at(tile, ends);
    const auto value_beyond = [&](Node node) { return end_values[next[node]]; };
    tile.scatter(values, tile.list(tile.ring()),
                 tile.list(values.type, tile.for_ring<double>(value_beyond)));
    tile.save(tile.gather(values, ends), result);
  });
}

void refuse_circle(Point cell) {
  fail(ErrorKind::input,
       "the flow directions go round in a circle, through the cell in column {}, row {}; they must "
       "be in the codes that the parameter 'codes' names, and never resampled",
       cell.x, cell.y);
}

}  // namespace rasterproc::operations
