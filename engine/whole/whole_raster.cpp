#include "whole/whole_raster.hpp"

#include "pipeline/parallel.hpp"

namespace rasterproc::operations {

WholeRaster::WholeRaster(Request request, Device& device, StoreMemory& stores,
                         ProgressShare& progress)
    : Request(std::move(request)),
      context(progress.context),
      types{inputs.back()->real_type(), count_type(tiling.raster())},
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

void WholeRaster::sweep_until_settled(const std::function<void(DeviceTile&, bool)>& work) {
  const auto begin_visit = [&](DeviceTile& tile, bool is_first) {
    std::unique_lock lock(mutex_);
    woken_.erase(tile.number);
    lock.unlock();
    work(tile, is_first);
  };
  sweep([&](DeviceTile& tile) { begin_visit(tile, true); });
  while (!woken_.empty()) {
    const Values<std::int64_t> tiles(std::vector(woken_.begin(), woken_.end()));
    in_parallel(std::ssize(tiles), [&](std::int64_t i) {
      visit(tiles[i], [&](DeviceTile& tile) { begin_visit(tile, false); });
    });
  }
}

void WholeRaster::wake(Node node) {
  const std::scoped_lock lock(mutex_);
  woken_.insert(tiling.tile_of(node));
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

void WholeRaster::finish(const Tile& tile) {
  progress_.advance(tile.cells.area());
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
