#include "whole/device_tile.hpp"

namespace rasterproc::operations {

std::string PlaneTypes::source() const {
  std::string text = value == PixelType::float64 ? "#define WIDE_VALUES\n" : "";
  if (count == PixelType::uint64) text += "#define WIDE_COUNTS\n";
  for (const char* name :
       {"values", "tile", "filling", "flats", "paths", "pieces", "distance", "sight"})
    text += engine_source(name);
  return text;
}

DeviceArray DeviceTile::plane(PixelType type) {
  return queue.array(type, size, sizes_.plane_cells() * size_of(type));
}

DeviceArray DeviceTile::plane(PixelType type, double value) {
  DeviceArray result = plane(type);
  queue.fill(result, value);
  return result;
}

DeviceArray DeviceTile::planes(PixelType type, std::size_t count) {
  return queue.array(type, static_cast<std::int64_t>(count) * size,
                     count * sizes_.plane_cells() * size_of(type));
}

DeviceArray DeviceTile::quarter_plane(PixelType type, std::int64_t count) {
  return queue.array(type, count, sizes_.plane_cells() / 4 * size_of(type));
}

DeviceArray DeviceTile::list(PixelType type, std::int64_t count) {
  return queue.array(type, count, sizes_.list_bytes());
}

DeviceArray DeviceTile::like(const DeviceArray& other, PixelType type) {
  const bool is_list = other.bytes == sizes_.list_bytes() &&
                       static_cast<std::size_t>(other.count) * size_of(type) <= other.bytes;
  return queue.array(type, other.count,
                     is_list ? other.bytes : other.bytes / size_of(other.type) * size_of(type));
}

void DeviceTile::for_each_band(const std::function<void(const Rect&)>& action) const {
  for (std::int64_t y = cells.y; y < cells.bottom(); y += band_rows_)
    action(intersection(cells, {cells.x, y, width, band_rows_}));
}

DeviceArray DeviceTile::load(PixelType type, double ring, const UsePlane& set) {
  DeviceArray result = plane(type);
  for_each_band([&](const Rect& band) {
    const std::int64_t top = band.y - (band.y == cells.y ? 1 : 0);
    const std::int64_t bottom = band.bottom() + (band.bottom() == cells.bottom() ? 1 : 0);
    const Rect sent{cells.x - 1, top, pitch, bottom - top};
    queue.write(result, (top - cells.y + 1) * pitch, sent.area(), [&](void* memory) {
      const TypedPlane rows{memory, type, sent, pitch};
      with_type(type, [&]<typename T>(T) {
        for (std::int64_t y = top; y < bottom; ++y) {
          T* row = rows.at<T>(sent.x, y);
          std::fill_n(row, y < band.y || y == band.bottom() ? pitch : 1, static_cast<T>(ring));
          row[pitch - 1] = static_cast<T>(ring);
        }
      });
      set(rows.only(band));
    });
  });
  return result;
}

DeviceArray DeviceTile::load(PixelType type, double ring, const Store& from) {
  return load(type, ring, [&](const TypedPlane& band) { from.read(band); });
}

void DeviceTile::read(const DeviceArray& plane, const UsePlane& use) {
  for_each_band([&](const Rect& band) {
    const Rect received = grown(band, {1, 0});
    queue.read(plane, (band.y - cells.y + 1) * pitch, received.area(), [&](void* memory) {
      use(TypedPlane{memory, plane.type, received, pitch}.only(band));
    });
  });
}

void DeviceTile::save(const DeviceArray& plane, Store* to) {
  if (to != nullptr) read(plane, [to](const TypedPlane& band) { to->write(band); });
}

DeviceArray DeviceTile::gather(const DeviceArray& from, const DeviceArray& indices) {
  DeviceArray result = like(indices, from.type);
  queue.fill(result, from.type == PixelType::int32 ? no_cell : missing_in(from.type));
  queue.launch("gather", indices.count, static_cast<int>(indices.count),
               static_cast<int>(size_of(from.type)), from, indices, result);
  return result;
}

void DeviceTile::scatter(const DeviceArray& into, const DeviceArray& indices,
                         const DeviceArray& values) {
  queue.launch("scatter", indices.count, static_cast<int>(indices.count),
               static_cast<int>(size_of(into.type)), into, indices, values);
}

void DeviceTile::set(const DeviceArray& plane, const std::vector<std::pair<int, double>>& values) {
  const std::size_t most = sizes_.list_bytes() / sizeof(double);
  for (std::size_t first = 0; first < values.size(); first += most) {
    std::vector<int> indices;
    std::vector<double> numbers;
    for (std::size_t i = first; i < std::min(first + most, values.size()); ++i) {
      indices.push_back(values[i].first);
      numbers.push_back(values[i].second);
    }
    scatter(plane, list(indices), list(plane.type, numbers));
  }
}

DeviceArray DeviceTile::ends_of(DeviceArray links) {
  constexpr int most_launches =
      7;  // each follows 16 links, which the last has made 16 times as long
  DeviceArray further = like(links, links.type);
  for (int launch = 0; launch < most_launches; ++launch, std::swap(links, further)) {
    if (!queue.launch_and_ask("skip_links", links.count, static_cast<int>(links.count), links,
                              further))
      return further;
  }
  return links;
}

DeviceArray DeviceTile::cells_ending_at(const DeviceArray& ends) {
  DeviceArray counts = plane(types.count, 0);
  launch("count_by_ends", ends, counts);
  return counts;
}

}  // namespace rasterproc::operations
