// Jobs on rasters that the caller owns: arrays, open datasets, and sources and sinks.

#include <gdal.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <thread>

#include "core/rect.hpp"
#include "io/gdal/bands.hpp"
#include "raster/views.hpp"
#include "support/arrays.hpp"

namespace rasterproc::test {
namespace {

const RasterOptions geographic{.transform = {{10, 0.001, 0, 61, 0, -0.001}}, .crs = "EPSG:4326"};

class BorrowedRasters : public JobTest {
 protected:
  const Cells ground = terrain({600, 530}, 0.02);
  const Cells slopes = run(slope_of(ground));
  const Step slope{Kernel::find("slope")};
  Floats heights{ground};
  const Array array{heights.view(), place_of()};
};

TEST_F(BorrowedRasters, AnArrayGivesTheSameBitsAsAFile) {
  Job job = job_with({{array}}, {slope});
  EXPECT_TRUE(same_bits(computed(engine, job), slopes));
  EXPECT_TRUE(same_bits(run_in_several_tilings(job), slopes));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "UTM zone 32N"));
  EXPECT_TRUE(same_bits(computed(engine, slope_of(ground)), slopes));
}

TEST_F(BorrowedRasters, ArraysMayBeInterleavedAndUpsideDown) {
  const auto [width, height] = ground.size;
  const std::int64_t row = 3 * width + 5;
  std::vector<float> in(static_cast<std::size_t>(row * height), 7);
  std::vector<float> out = in;
  const auto view_in = [&](std::vector<float>& all) {
    return View(all.data() + row * (ground.size.height - 1) + 1, PixelType::float32, ground.size,
                -4 * row, 12);
  };
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x)
      *static_cast<float*>(view_in(in).address(x, y)) = static_cast<float>(ground.at(x, y));
  }
  engine.run({{{Array{view_in(in), place_of()}}}, {{{slope}, {view_in(out)}}}});
  EXPECT_TRUE(same_bits(
      Cells(ground.size,
            [&](auto x, auto y) { return *static_cast<float*>(view_in(out).address(x, y)); }),
      slopes));
  EXPECT_GE(std::ranges::count(out, 7), std::ssize(out) - ground.size.area())
      << "the gaps are untouched";
}

TEST_F(BorrowedRasters, ArraysSupportMasksNodataScaleAndSeveralOutputBands) {
  const std::vector<std::int16_t> stored{10, 20, 99, -1, 40, 50, 60, 99};
  const std::vector<std::uint8_t> mask{1, 0, 1, 1};
  const Array scaled{.cells = {stored.data(), {2, 2}, 3},
                     .mask = ConstView(mask.data(), {2, 2}),
                     .scale = 0.5,
                     .offset = 1};
  const Kernel both = Kernel::from_source(
      "//! rasterproc 1\n//! input a\n//! output once uint8 nodata 200\n//! output twice uint8 "
      "nodata 200\n//! halo 0\n"
      "real pixel(PIXEL) { set_output(twice, 2 * a(0, 0)); return a(0, 0); }");
  std::array<std::uint8_t, 4> once{};
  std::array<std::uint8_t, 4> twice{};
  engine.run({{{.from = scaled, .nodata = -1}},
              {{{{both, {}, {"once", "twice"}}},
                {std::vector<View>{{once.data(), {2, 2}}, {twice.data(), {2, 2}}}}}}});
  EXPECT_EQ(once, (std::array<std::uint8_t, 4>{6, 200, 200, 21}));
  EXPECT_EQ(twice, (std::array<std::uint8_t, 4>{12, 200, 200, 42}));
}

TEST_F(BorrowedRasters, APieceOfARasterGivesTheSameBitsAsTheWhole) {
  const std::vector<Step> steps{
      {.kernel = Kernel::find("focal"), .parameters = {{"radius", 9}}, .edge = Edge::mirror},
      slope};
  const Cells all = run(job_with({{write_raster("in.tif", {ground}, geographic)}}, steps));
  for (const Rect window : {Rect{0, 0, 4, 3}, Rect{505, 250, 20, 30}, Rect{560, 500, 40, 30}}) {
    const Rect held = intersection(grown(window, {10, 10}), whole(ground.size));
    Floats piece(ground.part(held));
    Job job = job_with({{Array{.cells = piece.view(),
                               .georeference = place_of(geographic),
                               .piece = {{{held.x, held.y}, ground.size}}}}},
                       steps);
    job.window = window;
    EXPECT_EQ(outline(job).halo, (Halo{10, 10}));
    EXPECT_TRUE(same_bits(computed(engine, job), all.part(window)));
    job.window = grown(window, {window.x > 0 && window.right() < 600 ? 1 : 0, 0});
    if (job.window != window) {
      EXPECT_FAILS(usage, "but the window and its halo are 494,240,42,50", engine.plan(job));
    }
  }
}

TEST_F(BorrowedRasters, UnsuitableArraysAreRefused) {
  Floats result(ground.size);
  const auto try_to = [&](const Array& from, const Output& to) {
    engine.run({{{from}}, {{{slope}, to}}});
  };
  EXPECT_FAILS(usage, "in place", try_to(array, {heights.view()}));
  EXPECT_FAILS(usage, "has 1 band of 9 x 9 cells, and the result has 1 of 600 x 530",
               try_to(array, {View(result.values.data(), {9, 9})}));
  EXPECT_FAILS(usage, "has 0 bands", try_to(array, {std::vector<View>()}));
  EXPECT_FAILS(usage, "strides are too short",
               try_to(array, {View(result.values.data(), ground.size, 599)}));
  EXPECT_FAILS(
      usage, "strides are too short",
      try_to({{heights.values.data(), PixelType::float32, ground.size, 600, 4}}, {result.view()}));
  EXPECT_FAILS(usage, "one of uint8 for the mask",
               try_to(array, {.to = result.view(), .mask = true}));
  EXPECT_FAILS(usage, "differ in type",
               try_to(array, {.to = result.view(), .type = PixelType::uint8}));
  EXPECT_FAILS(usage, "given by its path", try_to(array, {.to = result.view(), .compress = true}));
  EXPECT_FAILS(usage, "null pointer",
               try_to({{static_cast<float*>(nullptr), ground.size}}, {result.view()}));
  EXPECT_FAILS(usage, "one byte for each cell",
               try_to({.cells = array.cells, .mask = array.cells}, {"new.tif"}));
  EXPECT_FAILS(usage, "'in.tif' is not a CRS", try_to({array.cells, {{}, "in.tif"}}, {"new.tif"}));
  EXPECT_FAILS(usage, "no area", try_to({array.cells, {GeoTransform{}}}, {"new.tif"}));
  EXPECT_FAILS(
      usage, "Job::resume is for",
      engine.run({.inputs = {{array}}, .chains = {{{slope}, {"new.tif"}}}, .resume = true}));
  EXPECT_EQ(std::ranges::count(result.values, 0), ground.size.area());
}

TEST_F(BorrowedRasters, AMaskedOutputCanHoldEveryValue) {
  Floats input(Cells({3, 1}, {0, missing, 255}));
  std::array<std::uint8_t, 6> pairs{};
  const auto every_other = [](std::uint8_t* first) {
    return View(first, PixelType::uint8, {3, 1}, 6, 2);
  };
  Job job = job_with({{Array{input.view()}}}, {{Kernel::from_expression("A")}});
  output_of(job) = {.to = std::vector{every_other(pairs.data()), every_other(&pairs[1])},
                    .mask = true};
  engine.run(job);
  EXPECT_EQ(pairs, (std::array<std::uint8_t, 6>{0, 255, 0, 0, 255, 255}));

  for (const std::string way : {"has a mask", "has alpha", "is given a mask"}) {
    GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("GTiff"), "held.tif", 3, 1,
                                      way == "has alpha" ? 2 : 1, GDT_Byte, nullptr);
    if (way == "has a mask") GDALCreateDatasetMaskBand(dataset, GMF_PER_DATASET);
    if (way == "has alpha")
      GDALSetRasterColorInterpretation(GDALGetRasterBand(dataset, 2), GCI_AlphaBand);
    output_of(job) = {.to = GdalDataset{dataset}, .mask = way == "is given a mask"};
    engine.run(job);
    GDALClose(dataset);
    EXPECT_TRUE(same_bits(read_raster("held.tif"), input.cells())) << way;
  }
}

using Handle = std::unique_ptr<void, decltype(&GDALClose)>;

Handle opened(const char* path, GDALAccess access) { return {GDALOpen(path, access), GDALClose}; }

TEST_F(BorrowedRasters, ADatasetIsReadWithItsMaskAndItsUnsavedChanges) {
  Cells changed = ground;
  float peak = 9000;
  changed.values[601] = peak;
  ASSERT_FALSE(std::isnan(ground.values[601]));
  const Cells wanted = run(slope_of(changed));

  const Handle dataset =
      opened(write_raster("masked.tif", {ground, ground}, {.mask = true}).c_str(), GA_Update);
  ASSERT_EQ(GDALRasterIO(GDALGetRasterBand(dataset.get(), 2), GF_Write, 1, 1, 1, 1, &peak, 1, 1,
                         GDT_Float32, 0, 0),
            CE_None);
  Job job = job_with({{GdalDataset{dataset.get()}, 2}}, {slope});
  EXPECT_TRUE(same_bits(run_in_several_tilings(job), wanted));
  output_of(job) = {.to = "masked.tif", .overwrite = true};
  EXPECT_FAILS(usage, "is an input", engine.run(job));
  output_of(job) = {GdalDataset{dataset.get()}};
  EXPECT_FAILS(usage, "also an input", engine.run(job));
  job.inputs = {{gdalbuildvrt("over.vrt", {"masked.tif"})}};
  EXPECT_FAILS(usage, "also an input", engine.run(job));
}

TEST_F(BorrowedRasters, ADatasetKeepsItsNodataOrGetsTheKernels) {
  Job job = slope_of(ground);
  for (const bool has_nodata : {false, true}) {
    Handle dataset(
        GDALCreate(GDALGetDriverByName("GTiff"), "held.tif", 600, 530, 1, GDT_Float32, nullptr),
        GDALClose);
    if (has_nodata) GDALSetRasterNoDataValue(GDALGetRasterBand(dataset.get(), 1), -5);
    output_of(job) = {GdalDataset{dataset.get()}};
    engine.run(job);
    dataset.reset();
    EXPECT_TRUE(same_bits(read_raster("held.tif"), slopes));
    EXPECT_TRUE(
        contains(gdalinfo("held.tif"), has_nodata ? "NoData Value=-5" : "NoData Value=-9999"));
    for (const char* fact : {"UTM zone 32N", "Description = slope", "Unit Type: degree"})
      EXPECT_TRUE(contains(gdalinfo("held.tif"), fact));
  }
  const Handle read_only = opened("held.tif", GA_ReadOnly);
  output_of(job) = {GdalDataset{read_only.get()}};
  EXPECT_FAILS(usage, "open it for update", engine.run(job));
  output_of(job) = {GdalDataset{}};
  EXPECT_FAILS(usage, "null handle", engine.run(job));
}

TEST_F(BorrowedRasters, ADatasetGetsClassColoursUnlessItHasAPalette) {
  Job job = job_with({{array}}, {{Kernel::find("geomorphons")}});
  const Cells wanted = run(job);
  const auto create = [] {
    return Handle(
        GDALCreate(GDALGetDriverByName("GTiff"), "held.tif", 600, 530, 1, GDT_Byte, nullptr),
        GDALClose);
  };
  const auto colour_of_peaks = [](const char* path) {
    const Handle file = opened(path, GA_ReadOnly);
    GDALColorTableH table = GDALGetRasterColorTable(GDALGetRasterBand(file.get(), 1));
    const GDALColorEntry entry = table != nullptr ? *GDALGetColorEntry(table, 2) : GDALColorEntry{};
    return std::array<int, 3>{entry.c1, entry.c2, entry.c3};
  };
  for (const bool has_own : {false, true}) {
    Handle dataset = create();
    if (has_own) write_legend(GDALGetRasterBand(dataset.get(), 1), {{{2, {7, 8, 9}}}});
    output_of(job) = {GdalDataset{dataset.get()}};
    engine.run(job);
    dataset.reset();
    EXPECT_TRUE(same_bits(read_raster("held.tif"), wanted));
    EXPECT_EQ(colour_of_peaks("held.tif"),
              has_own ? (std::array{7, 8, 9}) : colour_of_peaks("out.tif"));
  }
}

TEST_F(BorrowedRasters, TheOutlineSaysWhetherAJobUsesGroundDistances) {
  const auto uses_ground = [&](const Step& step) {
    return outline(job_with({{array}}, {step})).uses_ground;
  };
  EXPECT_TRUE(uses_ground(slope));
  EXPECT_FALSE(uses_ground({Kernel::find("focal"), {{"radius", "3"}}}));
  EXPECT_TRUE(uses_ground({Kernel::find("focal"), {{"radius", "30m"}}}));
  EXPECT_TRUE(uses_ground(
      {Kernel::from_source("//! rasterproc 1\n//! input a\n//! output b real\n//! halo 0\n"
                           "real pixel(PIXEL) { return grid_down.y; }")}));
}

TEST_F(BorrowedRasters, ADatasetWithNbitsIsRefusedAndStaleMetadataIsWarnedOf) {
  Job job = slope_of(ground);
  const Handle narrow = opened(
      write_raster("12.tif", {ground}, {.type = "UInt16", .nodata = 0, .creation = {"NBITS=12"}})
          .c_str(),
      GA_Update);
  output_of(job) = {GdalDataset{narrow.get()}};
  EXPECT_FAILS(usage, "has NBITS", engine.run(job));

  Handle old = opened(
      write_raster("old.tif", {ground}, {.transform = std::nullopt, .crs = "EPSG:25832"}).c_str(),
      GA_Update);
  int factor = 2;
  ASSERT_EQ(GDALBuildOverviews(old.get(), "NEAREST", 1, &factor, 0, nullptr, nullptr, nullptr),
            CE_None);
  GDALComputeRasterStatistics(GDALGetRasterBand(old.get(), 1), 0, nullptr, nullptr, nullptr,
                              nullptr, nullptr, nullptr);
  output_of(job) = {GdalDataset{old.get()}};
  const Names warnings = engine.run(job).warnings;
  EXPECT_TRUE(contains(warnings.at(0), "keeps its own georeferencing"));
  EXPECT_TRUE(contains(warnings.at(1), "has overviews"));
  job.chains.push_back({{slope}, {.to = "old.tif", .overwrite = true}});
  EXPECT_FAILS(usage, "two outputs", engine.run(job));
  old.reset();
  EXPECT_TRUE(contains(gdalinfo("old.tif"), "ETRS89"));
  EXPECT_TRUE(contains(gdalinfo("old.tif"), "Origin = (500000"));
  EXPECT_FALSE(contains(gdalinfo("old.tif"), "STATISTICS_M"));
}

/// A source and sink that records its calls, and fails the test if two of them overlap.
struct RecordingRaster final : Source, Sink {
  explicit RecordingRaster(Cells cells) : input(std::move(cells)) {}

  [[nodiscard]] RasterInfo info() const override { return {input.size, {{}, {}}, place_of()}; }
  [[nodiscard]] Size block() const override { return {100, 70}; }

  void read(int band, const Rect& cells, const View& into) override {
    enter(band == 2 ? 'r' : '?');
    cells_read += cells.area();
    copy_cells(Floats(input.part(cells)).view(), into);
  }
  void begin(const RasterInfo& about) override {
    enter('b');
    output = Floats(about.size);
    band = about.bands.at(0);
  }
  void write(int /*band*/, const Rect& cells, const ConstView& from) override {
    enter('w');
    copy_cells(from, part_of(output.view(), cells));
  }
  void finish() override { enter('f'); }

  void enter(char call) {
    const std::unique_lock alone(mutex, std::try_to_lock);
    ASSERT_TRUE(alone.owns_lock());
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    calls += call;
    if (call == fails_at) throw std::out_of_range("the caller's own");
  }

  Cells input;
  Floats output{Size{}};
  BandInfo band;
  std::mutex mutex;
  std::string calls;
  std::int64_t cells_read = 0;
  char fails_at = 0;
};

Job job_through(RecordingRaster& recorder) {
  return {.inputs = {{&recorder, 2}},
          .chains = {{{{Kernel::find("slope")}}, {&recorder}}},
          .window = Rect{30, 10, 560, 515},
          .resources = {.tile = Size{64, 64}}};
}

TEST_F(BorrowedRasters, SourcesAndSinksAreCalledSeriallyForOnlyTheNeededCells) {
  RecordingRaster recorder(ground);
  const Job job = job_through(recorder);
  engine.plan(job);
  EXPECT_EQ(recorder.calls, "");
  engine.run(job);
  EXPECT_TRUE(same_bits(recorder.output.cells(), slopes.part(*job.window)));
  EXPECT_EQ(recorder.cells_read, 562 * 517);
  EXPECT_EQ(recorder.band.unit, "degree");
  std::erase(recorder.calls, 'r');
  EXPECT_EQ(recorder.calls, "bwwwwf");
}

TEST_F(BorrowedRasters, ExceptionsFromSourcesAndSinksReachTheCaller) {
  for (const char call : {'r', 'b', 'w', 'f'}) {
    RecordingRaster recorder(ground);
    recorder.fails_at = call;
    EXPECT_THROW(engine.run(job_through(recorder)), std::out_of_range);
    EXPECT_EQ(recorder.calls.ends_with('f'), call == 'f');
  }
}

}  // namespace
}  // namespace rasterproc::test
