// The pipeline alone, between rasters in memory, with the host standing in for a device.

#include "pipeline/pipeline.hpp"

#include <oneapi/tbb/task.h>
#include <oneapi/tbb/task_group.h>

#include "budget/held_blocks.hpp"
#include "core/fail.hpp"
#include "support/dice.hpp"
#include "support/expect.hpp"
#include "support/memory_raster.hpp"

namespace rasterproc::test {
namespace {

/// Reads the halo's four corners, so that any misplaced cell shows.
double stencil(const Cells::Formula& at, std::int64_t x, std::int64_t y, Halo halo) {
  return at(x - halo.x, y - halo.y) + 2 * at(x + halo.x, y - halo.y) +
         4 * at(x - halo.x, y + halo.y) + 8 * at(x + halo.x, y + halo.y);
}

class FakeSlots final : public Slots {
 public:
  FakeSlots(int count, Halo halo) : slots_(static_cast<std::size_t>(count)), halo_(halo) {}

  [[nodiscard]] std::size_t count() const override { return slots_.size(); }

  TileInputs begin_tile(std::size_t index, const Rect& tile) override {
    Slot& slot = advance(index, 0);
    const auto view = [](std::vector<double>& memory, const Rect& cells) {
      memory.assign(static_cast<std::size_t>(cells.area()), -1);
      return PlaneView{memory.data(), Precision::float64, cells, cells.width};
    };
    slot.input = view(slot.input_memory, grown(tile, {halo_.x + 2, halo_.y + 1}));
    slot.output = view(slot.output_memory, tile);
    return {{slot.input}, {}};
  }

  void upload(std::size_t index) override { advance(index, 1); }

  void launch(std::size_t index, JobContext& /*context*/) override {
    const Slot& slot = advance(index, 2);
    if (++launches == failing_launch) fail(ErrorKind::exhausted, "out of memory");
    const Rect& tile = slot.output.cells;
    const auto at = [&](auto x, auto y) { return *slot.input.at<double>(x, y); };
    for (std::int64_t y = tile.y; y < tile.bottom(); ++y) {
      for (std::int64_t x = tile.x; x < tile.right(); ++x) {
        *slot.output.at<double>(x, y) = stencil(at, x, y, halo_);
      }
    }
  }

  void download(std::size_t index) override { advance(index, 3); }

  std::vector<PlaneView> await(std::size_t index) override {
    if (launches == ++awaits_) ++waits_with_nothing_queued;
    return {advance(index, 4).output};
  }

  std::atomic<int> launches = 0;
  int failing_launch = 0;
  int waits_with_nothing_queued = 0;

 private:
  struct Slot {
    int step = 0;
    std::vector<double> input_memory;
    std::vector<double> output_memory;
    PlaneView input;
    PlaneView output;
  };

  Slot& advance(std::size_t index, int step) {
    Slot& slot = slots_.at(index);
    EXPECT_EQ(slot.step, step);
    slot.step = (step + 1) % 5;
    return slot;
  }

  std::vector<Slot> slots_;
  Halo halo_;
  int awaits_ = 0;
};

struct SweepSetup {
  SweepSetup(Size raster, Size source_block, const Rect& window, Size sink_block, int readers = 64)
      : source(terrain(raster), source_block, readers),
        sink({window.size(), [](auto, auto) { return -1; }}, sink_block),
        window(window),
        finished(BlockGrid(window, sink_block)) {}

  void sweep(const Layout& layout, Slots& slots) {
    JobContext context;
    run_sweep({{{&source, {{0, 0, edge}}, true}},
               &ground,
               {{&sink, &finished}},
               TileGrid(window, layout.tile, layout.panel_columns),
               halo,
               0,
               layout.threads,
               layout.queued_blocks(),
               tiles_ahead,
               3,
               waits_for_device,
               {},
               [](auto&&...) {},
               after_write},
              slots, context, totals);
  }

  [[nodiscard]] Cells expected() const {
    const auto at = [this](auto x, auto y) { return source.cells().at(x, y, edge); };
    return {window.size(),
            [&](auto x, auto y) { return stencil(at, window.x + x, window.y + y, halo); }};
  }

  MemoryRaster source;
  MemoryRaster sink;
  Rect window;
  Halo halo{1, 1};
  Edge edge = Edge::mirror;
  Ground ground{{}, {}};
  bool waits_for_device = false;
  int tiles_ahead = 0;

  std::function<void()> after_write = [] {};
  BlockSet finished;
  SweepTotals totals;
};

TEST(Pipeline, GivesTheSameCellsWithinTheBillWhateverTheLayout) {
  Dice dice(4);
  for (int trial = 0; trial < 1500; ++trial) {
    SCOPED_TRACE(trial);
    const Size raster = dice.size(70);
    const Rect window = dice.one_in(2) ? whole(raster) : dice.window(raster);
    const Size sink_block = dice.size(8);
    SweepSetup setup(raster, dice.size(dice.one_in(4) ? 70 : 12), window, sink_block,
                     dice.one_in(4) ? 1 : 64);
    setup.halo = {dice.between(0, 20), dice.between(0, 20)};
    setup.edge = dice.one_in(2) ? Edge::mirror : Edge::clamp;
    setup.waits_for_device = dice.one_in(4);
    setup.tiles_ahead = setup.source.most_readers() > 1 && dice.one_in(3)
                            ? static_cast<int>(dice.between(1, 5))
                            : 0;
    const Layout layout{dice.size(16), sink_block.width * dice.between(1, 3),
                        static_cast<int>(dice.between(2, 6)), static_cast<int>(dice.between(1, 4))};
    FakeSlots slots(layout.slots, setup.halo);
    setup.sweep(layout, slots);

    ASSERT_TRUE(same_bits(setup.sink.cells(), setup.expected()));
    ASSERT_EQ(setup.sink.transfers(), setup.finished.grid().count());
    const auto billed = [&](const MemoryRaster& file, const Rect& region, Halo halo) {
      Layout holding = layout;
      if (&file == &setup.source) holding.slots += setup.tiles_ahead;
      const std::int64_t blocks =
          most_blocks_held({region, file.raster().block}, window, halo, holding);
      return static_cast<std::size_t>(blocks) * file.raster().block_bytes();
    };
    ASSERT_LE(setup.totals.peak_decoded_bytes, billed(setup.source, whole(raster), setup.halo));
    ASSERT_LE(
        setup.totals.peak_pending_bytes,
        billed(setup.sink, window, {}) +
            setup.sink.raster().block_bytes() * static_cast<std::size_t>(layout.queued_blocks()));
  }
}

/// Real threads seldom get as far ahead as the slots allow, so this test drives the reader itself.
TEST(Pipeline, HoldsNoMoreThanBilledEvenWithEverySlotBusy) {
  Dice dice(7);
  std::vector<double> memory(10'000);
  for (int trial = 0; trial < 4000; ++trial) {
    const Size raster = dice.size(40);
    const Rect window = dice.one_in(2) ? whole(raster) : dice.window(raster);
    const Halo halo{dice.spread(1, 12) - 1, dice.spread(1, 12) - 1};
    const Layout layout{dice.size(16), dice.spread(1, 40), static_cast<int>(dice.between(2, 9))};
    MemoryRaster source({raster, [](auto, auto) { return 0; }}, dice.size(dice.one_in(4) ? 40 : 12),
                        1, dice.one_in(3) ? std::optional(dice.size(20)) : std::nullopt);
    const TileGrid tiles(window, layout.tile, layout.panel_columns);
    TileReader reader(source, {{}}, tiles, halo, 0);
    for (std::int64_t tile = 0; tile < tiles.count(); ++tile) {
      reader.release_through(tile - (layout.slots - 1));
      const Rect cells = grown(tiles[tile], halo);
      reader.read(
          tile, std::array{PlaneView{memory.data(), Precision::float64, cells, cells.width}}, true);
    }
    ASSERT_LE(reader.peak_bytes() / source.raster().block_bytes(),
              most_blocks_held({whole(raster), source.raster().block, source.raster().part}, window,
                               halo, layout))
        << trial;
  }
}

TEST(Pipeline, DecodesEachBlockOnce) {
  for (const Size block : {Size{16, 16}, Size{200, 1}, Size{7, 33}}) {
    for (const Size tile : {Size{32, 16}, Size{5, 9}, Size{200, 3}}) {
      SweepSetup setup({200, 100}, block, {0, 0, 200, 100}, {16, 16});
      setup.halo = {9, 20};
      FakeSlots slots(5, setup.halo);
      setup.sweep({tile, 1000, 5, 4}, slots);
      EXPECT_EQ(setup.source.transfers(), BlockGrid(setup.window, block).count());
      EXPECT_EQ(setup.totals.blocks_decoded, setup.source.transfers());
    }
  }
}

TEST(Pipeline, QueuesTheNextTileBeforeItWaitsEvenOnOneThread) {
  SweepSetup setup({100, 100}, {10, 10}, {0, 0, 100, 100}, {10, 10});
  FakeSlots slots(2, setup.halo);
  setup.sweep({{20, 20}, 5, 2, 1}, slots);
  EXPECT_EQ(slots.launches, 25);
  EXPECT_EQ(slots.waits_with_nothing_queued, 1);  // the wait for the last tile
}

TEST(Pipeline, ATbbCancellationIsReportedAsCancelled) {
  SweepSetup setup({100, 100}, {10, 10}, {0, 0, 100, 100}, {10, 10});
  setup.after_write = [] { tbb::task::current_context()->cancel_group_execution(); };
  FakeSlots slots(3, setup.halo);
  EXPECT_FAILS(cancelled, "stopped", setup.sweep({{20, 20}, 5, 3, 2}, slots));
}

TEST(Pipeline, ResumesWithAnotherTileSizeAfterAFailure) {
  SweepSetup setup({100, 100}, {16, 16}, {3, 5, 90, 90}, {10, 10});
  FakeSlots first(3, setup.halo);
  first.failing_launch = 12;
  EXPECT_FAILS(exhausted, "out of memory", setup.sweep({{25, 15}, 4, 3, 2}, first));
  EXPECT_GT(setup.finished.cells(), 0);

  FakeSlots second(2, setup.halo);
  setup.sweep({{7, 9}, 10, 2, 2}, second);
  EXPECT_LT(second.launches, 13 * 10);
  EXPECT_EQ(setup.sink.transfers(), 81);
  EXPECT_TRUE(same_bits(setup.sink.cells(), setup.expected()));
}

}  // namespace
}  // namespace rasterproc::test
