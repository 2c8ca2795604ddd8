// Reading that depends on a file's layout: predictors, huge strips, mosaics and sparse files.

#include "core/block_grid.hpp"
#include "core/text.hpp"
#include "io/read/file_source.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Reading : public JobTest {
 protected:
  static Job copy_of(const std::string& path, int band = 1) {
    return job_with({{path, band}}, {{pixel_kernel("//! halo 1", "return a(0, 0);")}});
  }

  static Raster raster_of(const std::string& path) {
    JobContext context;
    return open_source(path, {{{1, std::nullopt}}}, context)->raster();
  }

  static std::string mosaic(const Cells& cells, Size part, const Names& creation) {
    const BlockGrid parts(whole(cells.size), part);
    Names names;
    for (std::int64_t i = 0; i < parts.count(); ++i) {
      const Rect at = parts[i];
      names.push_back(write_raster(
          std::to_string(i) + ".tif", {cells.part(at)},
          {.transform = {{static_cast<double>(at.x), 1, 0, static_cast<double>(-at.y), 0, -1}},
           .nodata = -1,
           .creation = creation}));
    }
    return gdalbuildvrt("all.vrt", names);
  }
};

TEST_F(Reading, UndoesTheFloatingPointPredictorAsGdalDoes) {
  const Cells first = terrain({333, 301}, 0.1);
  const Cells second{first.size,
                     [&](auto x, auto y) { return x < 200 ? -first.at(x, y) / 64 : missing; }};
  for (const char* type : {"Float32", "Float64"}) {
    for (const char* codec : {"COMPRESS=DEFLATE", "COMPRESS=ZSTD", "COMPRESS=LZW"}) {
      for (Names options : {Names{"TILED=YES", "INTERLEAVE=BAND", "SPARSE_OK=YES"},
                            {"BLOCKYSIZE=7", "INTERLEAVE=BAND"},
                            {"TILED=YES"},
                            {"INTERLEAVE=BAND", "ENDIANNESS=BIG"}}) {
        options.insert(options.end(), {codec, "PREDICTOR=3"});
        write_raster("in.tif", {first, second},
                     {.type = type, .nodata = -9999, .creation = options});
        EXPECT_TRUE(agree(run(copy_of("in.tif", 2)), read_raster("in.tif", 2)))
            << join(options) << type;
      }
    }
  }
}

TEST_F(Reading, StreamsHugeStripsWithinASmallBudget) {
  const Cells first = terrain({600, 2600}, 0.01);
  const Cells second = terrain(first.size, 0.01, 2);
  for (const Names& options :
       {Names{"BLOCKYSIZE=2600", "COMPRESS=DEFLATE", "PREDICTOR=3"},
        {"BLOCKYSIZE=1111", "COMPRESS=LZW", "INTERLEAVE=BAND", "ENDIANNESS=BIG"},
        {"BLOCKYSIZE=2600", "COMPRESS=ZSTD", "ZSTD_LEVEL=1", "INTERLEAVE=BAND"}}) {
    write_raster("in.tif", {first, second}, {.creation = options});
    EXPECT_EQ(raster_of("in.tif").block, (Size{600, 512}));
    Job job = job_with({{"in.tif", 2}, {"in.tif", 1}},
                       {{pixel_kernel("//! input b\n//! halo 1", "return a(0, 0) - b(0, 0);")}});
    job.window = {5, 1200, 590, 1400};
    EXPECT_TRUE(agree(
        run(job),
        {job.window->size(),
         [&](auto x, auto y) { return second.at(x + 5, y + 1200) - first.at(x + 5, y + 1200); }},
        1e-4))
        << join(options);
  }
  std::filesystem::resize_file("in.tif", std::filesystem::file_size("in.tif") - 9000);
  EXPECT_FAILS(input, "cannot read in.tif", run(copy_of("in.tif", 2)));
}

TEST_F(Reading, SeeksBackwardsInAHugeStrip) {
  write_raster("in.tif", {terrain({600, 1500})},
               {.creation = {"BLOCKYSIZE=1500", "COMPRESS=DEFLATE"}});
  JobContext context;
  const auto source = open_source("in.tif", {{{1, std::nullopt}}}, context);
  const std::string file = stored_bytes("in.tif");
  std::string block(source->raster().block_bytes(), '\0');
  for (const std::int64_t top : {512, 0, 512}) {
    source->read({0, top, 600, 512}, {0, top, 600, 512},
                 reinterpret_cast<std::byte*>(block.data()));
    EXPECT_TRUE(block == file.substr(static_cast<std::size_t>(top) * 600 * 4, block.size())) << top;
  }
}

TEST_F(Reading, NamesTheLostPartOfAMosaicAtEveryAttempt) {
  const std::string path = mosaic(terrain({100, 50}), {50, 50}, {});
  std::filesystem::remove("1.tif");
  JobContext context;
  const auto source = open_source(path, {{{1, std::nullopt}}}, context);
  std::vector<std::byte> block(source->raster().block_bytes());
  const Rect cells = intersection(whole(source->raster().block), {0, 0, 100, 50});
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_FAILS(input, "1.tif", source->read(cells, cells, block.data()));
}

TEST_F(Reading, AlignsBlocksWithAMosaicsParts) {
  const Cells cells = terrain({2300, 1250}, 0.01);
  const Raster large = raster_of(mosaic(cells, {1100, 1000}, {"TILED=YES"}));
  EXPECT_EQ(large.block, (Size{512, 512}));
  EXPECT_EQ(large.part, (Size{1100, 1000}));
  EXPECT_TRUE(agree(run(copy_of("all.vrt")), cells));
  EXPECT_EQ(report.outcome->blocks_decoded, (3 + 3 + 1) * (2 + 1));

  EXPECT_EQ(raster_of(mosaic(cells, {1100, 1000}, {})).block, (Size{1100, 256}));
  EXPECT_EQ(raster_of(mosaic(cells, {700, 600}, {})).block, (Size{700, 600}));
}

TEST_F(Reading, ReadsAMosaicOfMoreFilesThanGdalKeepsOpen) {
  const Cells cells = terrain({1200, 300}, 0.01);
  EXPECT_TRUE(agree(run(copy_of(mosaic(cells, {40, 30}, {}))), cells));
}

TEST_F(Reading, SkipsTilesWhoseResultMustBeMissing) {
  const Cells island{{400, 300},
                     [](auto x, auto y) { return x >= 100 && x < 200 && y == 150 ? 7 : missing; }};
  const RasterOptions sparse{.nodata = -1, .creation = {"TILED=YES", "SPARSE_OK=YES"}};
  Job job = job_for(pixel_kernel("//! halo 1", "return fmax(a(-1, 0), a(0, 0));"), island, sparse);
  job.resources.tile = {100, 100};
  EXPECT_TRUE(agree(run(job), island));
  EXPECT_EQ(report.outcome->tiles_skipped, 11);

  step_of(job).kernel = Kernel::from_source(
      "//! rasterproc 1\n//! input a missing_ok\n//! output out real\n//! halo 0\nreal "
      "pixel(PIXEL) { return 1; }");
  EXPECT_TRUE(agree(run(job), {island.size, [](auto, auto) { return 1; }}));
  EXPECT_EQ(report.outcome->tiles_skipped, 0);
}

}  // namespace
}  // namespace rasterproc::test
