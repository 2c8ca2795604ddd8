#include <cmath>
#include <future>
#include <thread>

#include "core/rect.hpp"
#include "support/arrays.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class PreparedJobs : public JobTest {
 protected:
  PreparedJobs() { write_raster("in.tif", {ground}, {.creation = {"TILED=YES"}}); }

  PreparedJob prepare(Job job) {
    for (Chain& chain : job.chains) chain.output = {};
    return {engine, job};
  }

  static Cells read(const PreparedJob& job, const Rect& window, int overview = 0) {
    Floats result(window.size());
    job.read(window, {result.view()}, overview);
    return result.cells();
  }

  /// The means of the valid cells in squares, counted from the corner.
  static Cells shrunk(const Cells& cells, std::int64_t side) {
    return {{cells.size.width / side, cells.size.height / side},
            [&](std::int64_t x, std::int64_t y) {
              double sum = 0;
              int count = 0;
              for (const double value : cells.part({x * side, y * side, side, side}).values) {
                sum += std::isnan(value) ? 0 : value;
                count += std::isnan(value) ? 0 : 1;
              }
              return sum / count;
            }};
  }

  const Cells ground = terrain({640, 400}, 0.001);
};

TEST_F(PreparedJobs, GiveWindowsTheBitsOfAWholeRunOnAnyThread) {
  const Job job = slope_job("in.tif", {{"window", "7,5,600,390"}});
  const Cells wanted = run(job);
  const PreparedJob prepared = prepare(job);
  EXPECT_EQ(prepared.outputs().at(0).size, wanted.size);
  EXPECT_EQ(prepared.outputs().at(0).georeference.transform, corner_at(7, 5));
  std::vector<std::future<bool>> reads;
  for (const Rect& window :
       {Rect{0, 0, 600, 390}, {0, 0, 3, 2}, {240, 240, 40, 30}, {590, 1, 10, 389}}) {
    reads.push_back(std::async(std::launch::async, [&, window] {
      return static_cast<bool>(same_bits(read(prepared, window), wanted.part(window)));
    }));
  }
  for (std::future<bool>& is_right : reads) EXPECT_TRUE(is_right.get());
}

TEST_F(PreparedJobs, FillACanvasOfAnySizeAnywhere) {
  const PreparedJob prepared = prepare(slope_job("in.tif"));
  const Cells all = read(prepared, whole(ground.size));
  EXPECT_TRUE(same_bits(read(prepared, {-20, 390, 50, 30}),
                        {{50, 30}, [&](auto x, auto y) { return all.at(x - 20, y + 390); }}));
  Floats canvas({100, 60});
  prepared.read_scaled({620, 10, 25, 15}, {canvas.view()});
  EXPECT_TRUE(same_bits(canvas.cells(), {{100, 60}, [&](auto x, auto y) {
                                           return all.at(620 + x / 4, 10 + y / 4);
                                         }}));
  prepared.read_box({500'040, 4'999'880, 500'240, 5'000'000}, {canvas.view()});
  EXPECT_TRUE(same_bits(canvas.cells(), read(prepared, {20, 0, 100, 60}, 1)));
}

TEST_F(PreparedJobs, GiveSeveralOutputsFromOneReadAndOutliveTheirEngine) {
  Job job = slope_job("in.tif");
  job.chains.push_back(
      {{{Kernel::from_expression("A")}}, {.to = "", .type = PixelType::int16, .mask = true}});
  job.chains[0].output = {};
  const PreparedJob prepared(Engine(), job);
  const Rect window{100, 50, 200, 100};
  Floats slopes(window.size());
  std::vector<std::int16_t> heights(slopes.values.size());
  std::vector<std::uint8_t> mask(slopes.values.size());
  prepared.read(window,
                {slopes.view(), {heights.data(), window.size()}, {mask.data(), window.size()}});
  EXPECT_TRUE(same_bits(slopes.cells(), run(slope_job("in.tif")).part(window)));
  const Cells masked(window.size(), [&](std::int64_t x, std::int64_t y) {
    const auto i = static_cast<std::size_t>(y * window.width + x);
    return mask[i] == 0 ? missing : heights[i];
  });
  EXPECT_TRUE(agree(masked, ground.part(window), 0.5));
}

TEST_F(PreparedJobs, FailOnceAnInputHasChanged) {
  const PreparedJob prepared = prepare(copying_job("in.tif"));
  const Rect window{0, 0, 50, 50};
  EXPECT_TRUE(same_bits(read(prepared, window), ground.part(window)));
  write_raster("in.tif", {terrain(ground.size, 0, 2)}, {.creation = {"TILED=YES"}});
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  EXPECT_FAILS(input, "in.tif", read(prepared, window));
}

TEST_F(PreparedJobs, ComputeOverviewsFromTheInputAtThatScale) {
  const PreparedJob prepared = prepare(slope_job("in.tif", {{"window", "8,4,632,396"}}));
  ASSERT_EQ(prepared.overviews(), 2);
  EXPECT_EQ(prepared.outputs(2).at(0).georeference.transform, corner_at(8, 4, 4));
  write_raster("coarse.tif", {shrunk(ground, 4)}, {.transform = corner_at(0, 0, 4)});
  const Cells wanted = run(slope_job("coarse.tif", {{"window", "2,1,158,99"}}));
  EXPECT_TRUE(agree(read(prepared, whole(wanted.size), 2), wanted, 0.01));
}

TEST_F(PreparedJobs, TakeTheOverviewsOfFilesAndOfTheMembersOfASet) {
  for (const std::string& tile : write_tiles("tiles", ground, {320, 400}))
    gdaladdo(tile, "NEAREST");
  const Cells overview = read(prepare(copying_job("tiles")), {0, 0, 320, 200}, 1);
  EXPECT_TRUE(same_bits(overview.part({0, 0, 160, 200}), read_overview("tiles/t0.tif", 1)));
  EXPECT_TRUE(same_bits(overview.part({160, 0, 160, 200}), read_overview("tiles/t1.tif", 1)));
  EXPECT_TRUE(same_bits(read(prepare(copying_job("tiles/t1.tif")), {0, 0, 160, 200}, 1),
                        read_overview("tiles/t1.tif", 1)));
}

TEST_F(PreparedJobs, LetALengthBeOneCellInAnOverviewThatIsCoarser) {
  const auto sky_view = [&](const std::string& radius) {
    return read(prepare(job_with({{"in.tif"}}, {{Kernel::find("svf"), {{"radius", radius}}}})),
                {0, 0, 40, 40}, 2);
  };
  EXPECT_TRUE(same_bits(sky_view("2m"), sky_view("1")));
}

TEST_F(PreparedJobs, FindTheCellsOfABoxEvenOutsideTheResult) {
  const PreparedJob prepared = prepare(slope_job("in.tif", {{"window", "10,20,600,300"}}));
  EXPECT_EQ(prepared.cells_in({500'000, 4'999'900.5, 500'050, 4'999'970}), (Rect{-10, 10, 50, 70}));
  EXPECT_EQ(prepared.cells_in({500'010, 4'999'900, 500'050, 4'999'980}, "", 1),
            (Rect{0, 0, 20, 40}));
}

TEST_F(PreparedJobs, RefuseWrongReadsAndGoOnAfterAStop) {
  const PreparedJob prepared = prepare(slope_job("in.tif"));
  Floats result(Size{10, 10});
  std::vector<double> wide(100);
  EXPECT_FAILS(usage, "holds no cell", prepared.read({635, 0, 0, 10}, {result.view()}));
  EXPECT_FAILS(usage, "must be 9 x 10", prepared.read({0, 0, 9, 10}, {result.view()}));
  EXPECT_FAILS(usage, "float32", prepared.read({0, 0, 10, 10}, {{wide.data(), result.size}}));
  EXPECT_FAILS(usage, "1 band", prepared.read({0, 0, 10, 10}, {}));
  EXPECT_FAILS(usage, "no overview 3", prepared.read({0, 0, 10, 10}, {result.view()}, 3));
  EXPECT_FAILS(
      cancelled, "stopped",
      prepared.read({0, 0, 10, 10}, {result.view()}, 0, {.should_stop = [] { return true; }}));
  EXPECT_GT(read(prepared, {0, 0, 10, 10}).at(5, 5), 0);
}

TEST_F(PreparedJobs, GiveEachWarningOnceAndNeedNoDeviceUntilTheyAreRead) {
  write_raster("bare.tif", {ground}, {.transform = {{8, 0.001, 0, 47, 0, -0.001}}, .crs = ""});
  const PreparedJob prepared(Engine("no such device"), slope_job("bare.tif"));
  EXPECT_EQ(prepared.take_warnings().size(), 1U);
  EXPECT_TRUE(prepared.take_warnings().empty());
  EXPECT_FAILS(device, "no such device", prepared.compile());
}

TEST_F(PreparedJobs, HaveNoOverviewsWithoutAGeotransform) {
  write_raster("bare.tif", {ground}, {.transform = std::nullopt, .crs = ""});
  EXPECT_EQ(PreparedJob(Engine(), slope_job("bare.tif")).overviews(), 0);
}

}  // namespace
}  // namespace rasterproc::test
