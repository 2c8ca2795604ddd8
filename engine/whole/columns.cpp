#include "whole/columns.hpp"

namespace rasterproc::operations {
namespace {

DeviceArray exact_array(Queue& queue, PixelType type, std::int64_t count) {
  return queue.array(type, count, static_cast<std::size_t>(count) * size_of(type));
}

template <typename T>
DeviceArray table_of(Queue& queue, PixelType type, const std::vector<T>& values) {
  DeviceArray table = exact_array(queue, type, std::ssize(values));
  queue.upload(table, values);
  return table;
}

}  // namespace

Columns::Columns(DeviceTile& top, const MetricTables& tables, bool has_values)
    : metric_(tables.numbers),
      raster_rows_(static_cast<int>(top.tiling.raster().height)),
      has_values_(static_cast<int>(has_values)),
      rows_(table_of(top.queue, PixelType::int64, tables.rows)),
      cosines_(table_of(top.queue, top.queue.widest_real(), tables.cosines)),
      haversines_(table_of(top.queue, top.queue.widest_real(), tables.haversines)),
      adding_(top.list(Values<int>(2 * std::int64_t{top.width}))),
      reading_(top.list(Values<int>(2 * std::int64_t{top.width}))) {
  const std::int64_t sites = top.tiling.tiles()[0].width * raster_rows_;
  stacks_ = exact_array(top.queue, PixelType::int64, 2 * sites);
  stacked_values_ = exact_array(top.queue, top.types.value, has_values ? sites : 1);
}

void Columns::add(DeviceTile& tile, const DeviceArray& kinds, const DeviceArray& beyond,
                  const DeviceArray& values) {
  const DeviceArray columns = tile.plane();
  tile.queue.launch("find_nearest_in_rows", tile.height, tile.shape(),
                    static_cast<int>(tile.cells.x), metric_, kinds, beyond, columns, has_values_,
                    values);
  tile.queue.launch_until_done("add_sites", tile.width, tile.shape(),
                               static_cast<int>(tile.cells.y), raster_rows_, metric_, rows_,
                               cosines_, haversines_, columns, has_values_, values, adding_,
                               stacks_, stacked_values_);
}

Columns::Nearest Columns::nearest_in(DeviceTile& tile) {
  Nearest nearest{tile.plane(PixelType::uint64), tile.plane(tile.types.value)};
  tile.queue.launch_until_done(
      "read_sites", tile.width, tile.shape(), static_cast<int>(tile.cells.y), raster_rows_, rows_,
      adding_, stacks_, stacked_values_, reading_, nearest.offsets, has_values_, nearest.values);
  return nearest;
}

}  // namespace rasterproc::operations
