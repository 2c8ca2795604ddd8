#include "whole/whole_raster.hpp"

#include "pipeline/parallel.hpp"

namespace rasterproc::operations {
namespace {

PixelType real_type_of_last(std::vector<const Store*> inputs) {
  std::erase(inputs, nullptr);
  return inputs.back()->real_type();
}

}  // namespace

WholeRaster::WholeRaster(Request request, Device& device, StoreMemory& stores,
                         ProgressShare& progress)
    : Request(std::move(request)),
      context(progress.context),
      types{real_type_of_last(inputs), operation.count_type_for(tiling.raster())},
      device_(device),
      stores_(stores),
      progress_(progress),
      memory_(budget.border_allowance, folder) {}

void WholeRaster::sweep(const std::function<void(DeviceTile&)>& work) {
  sweep_on_host([&](const Tile& tile) { visit(tile.number, work); });
}

void WholeRaster::sweep_on_host(const std::function<void(const Tile&)>& work) {
  in_parallel(tiling.tiles().count(), [&](std::int64_t index) {
    const Tile tile(tiling, index);
    work(tile);
    finish(tile);
  });
}

void WholeRaster::settle(const std::function<void(const Tile&)>& work) {
  in_parallel(budget.threads, [&](std::int64_t) {
    agenda.work([&](std::int64_t tile) {
      context.check_stop();
      work({tiling, tile});
    });
  });
}

void WholeRaster::sweep_until_settled(const std::function<void(DeviceTile&, bool)>& work) {
  Values<char> is_visited(tiling.tiles().count());
  for (std::int64_t tile = 0; tile < tiling.tiles().count(); ++tile) agenda.list(tile);
  settle([&](const Tile& tile) {
    const bool is_first = std::exchange(is_visited[tile.number], 1) == 0;
    visit(tile.number, [&](DeviceTile& on_device) { work(on_device, is_first); });
    is_first ? finish(tile) : release_pages();
  });
}

void WholeRaster::wake(Node node) {
  agenda.wake(tiling.tile_of(node), static_cast<double>(++wakes_));
}

void WholeRaster::visit(std::int64_t index, const std::function<void(DeviceTile&)>& work) {
  with_queue([&](Queue& queue) {
    DeviceTile tile = tile_on(queue, index);
    work(tile);
  });
}

void WholeRaster::with_queue(const std::function<void(Queue&)>& work) {
  Queue* queue = idle_queues_.take([this] {
    const std::scoped_lock lock(mutex_);
    queues_.emplace_back(device_, Queue::Budget{budget.array_bytes, budget.staging_bytes})
        .use_program(types.source());
    return &queues_.back();
  });
  work(*queue);
  idle_queues_.give_back(queue);
}

void WholeRaster::in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work) {
  for_each_in_arena(static_cast<std::size_t>(count), budget.threads, [&](std::size_t index) {
    release_pages();
    work(static_cast<std::int64_t>(index));
  });
}

void WholeRaster::finish(const Rect& cells) {
  progress_.advance(std::clamp<std::int64_t>(cells_left_.fetch_sub(cells.area()), 0, cells.area()));
  memory_.release_pages();
}

Store& WholeRaster::scratch() {
  return scratch_.emplace_back(Store::Shape{tiling.raster(), budget.block},
                               std::make_unique<ScratchFile>(folder), stores_, context);
}

void WholeRaster::add_usage_to(DeviceUsage& usage) {
  DeviceUsage own;
  for (Queue& queue : queues_) queue.finish(own);
  usage.timeline += own.timeline;
  usage.peak_bytes = std::max(usage.peak_bytes, own.peak_bytes);
}

void WholeRaster::release_pages() {
  memory_.release_pages();
  context.check_stop();
}

}  // namespace rasterproc::operations
