// Compares rasterproc's GeoTIFF writer with GDAL's, reading both files back with GDAL.

#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/write/output_format.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

/// This option changes nothing in the file, but makes GDAL write it, since only GDAL knows it.
const std::string through_gdal = "ENDIANNESS=NATIVE";

class TiffWriting : public JobTest {
 protected:
  /// What gdalinfo says, less the file's name and the order of bytes.
  static std::string description(const std::string& path) {
    return replaced(gdalinfo(path), path, "");
  }

  /// Writes `output` with rasterproc's writer and with GDAL's, and expects equal files.
  void expect_same_as_gdal(Output output) {
    SCOPED_TRACE(join(output.creation_options) + " " + std::string(to_string(output.type.value())));
    const auto is_direct = [&] {
      return !choose_format(output, ground.size, {Band{*output.type}}, usual_tiff_tile)
                  .copy_options;
    };
    EXPECT_TRUE(is_direct());
    output_of(job) = output;
    const Cells ours = run(job);

    output.creation_options.push_back(through_gdal);
    EXPECT_FALSE(is_direct());
    output.to = "gdals.tif";
    output_of(job) = output;
    EXPECT_TRUE(same_bits(ours, run(job)));
    for (int band = 1; band <= std::ssize(step_of(job).outputs); ++band) {
      EXPECT_TRUE(stored_bytes("ours.tif", band) == stored_bytes("gdals.tif", band)) << band;
    }
    EXPECT_EQ(description("ours.tif"), description("gdals.tif"));
  }

  [[nodiscard]] static bool is_bigtiff(const std::string& path) {
    return read_text(path).substr(2, 2).find('+') != std::string::npos;
  }

  /// Heights with whole blocks missing in one corner.
  const Cells ground{{150, 107}, [rough = terrain({150, 107}, 0.02)](auto x, auto y) {
                       return x > 60 && y < 70 ? missing : rough.at(x, y);
                     }};
  Job job = [this] {
    Job three =
        job_for(pixel_kernel("//! output b real\n//! output c real\n//! halo 0",
                             "set_output(b, a(0, 0) * -37); set_output(c, position.x * 1e7f);"
                             "return (a(0, 0) - floor(a(0, 0) / 8) * 8) * 15;"),
                ground);
    step_of(three).outputs = {"out"};
    three.resources.tile = {50, 40};
    return three;
  }();
};

TEST_F(TiffWriting, MatchesGdalForEachCodecPredictorAndType) {
  for (const std::string codec : {"NONE", "DEFLATE", "ZSTD", "LZW"}) {
    for (int number = 0; number <= static_cast<int>(PixelType::float64); ++number) {
      const auto type = static_cast<PixelType>(number);
      for (int predictor = 1; predictor <= (is_floating(type) ? 3 : 2); ++predictor) {
        step_of(job).outputs =
            (number + predictor) % 2 == 0 ? Names{"out"} : Names{"out", "b", "c"};
        expect_same_as_gdal(
            {.to = "ours.tif",
             .creation_options = {"COMPRESS=" + codec, "PREDICTOR=" + std::to_string(predictor),
                                  "BLOCKXSIZE=48", "BLOCKYSIZE=32"},
             .type = type,
             .clamp = true});
      }
    }
  }
}

TEST_F(TiffWriting, MatchesGdalForEachLayout) {
  for (const Names& outputs : {Names{"out"}, Names{"c", "out", "b"}}) {
    step_of(job).outputs = outputs;
    for (const Names& codec : {Names{},
                               {"COMPRESS=DEFLATE", "PREDICTOR=3", "ZLEVEL=12"},
                               {"COMPRESS=PACKBITS"},
                               {"COMPRESS=LZMA", "LZMA_PRESET=1"},
                               {"COMPRESS=LERC_ZSTD"}}) {
      for (Names options : {Names{"TILED=NO", "BLOCKYSIZE=10"},
                            {"TILED=NO", "BLOCKYSIZE=999", "INTERLEAVE=BAND"},
                            {"BLOCKXSIZE=16", "BLOCKYSIZE=16", "INTERLEAVE=BAND", "BIGTIFF=YES"},
                            {"BLOCKXSIZE=32", "BLOCKYSIZE=32", "SPARSE_OK=YES"}}) {
        options.insert(options.end(), codec.begin(), codec.end());
        for (const bool mask : {false, true}) {
          expect_same_as_gdal({.to = "ours.tif",
                               .creation_options = options,
                               .type = PixelType::float32,
                               .mask = mask});
        }
      }
    }
  }
}

TEST_F(TiffWriting, MakesABigTiffOnlyIfAskedOrNeeded) {
  run(job);
  EXPECT_FALSE(is_bigtiff("out.tif"));
  output_of(job).creation_options = {"BIGTIFF=YES"};
  run(job);
  EXPECT_TRUE(is_bigtiff("out.tif"));

  job.inputs[0].from = gdal_translate("in.tif", "huge.vrt", {"-outsize", "40000", "40000"});
  output_of(job).creation_options = {"BIGTIFF=NO"};
  EXPECT_FAILS(output, "cannot write out.tif: a TIFF of over 4 GiB must be a BigTIFF", run(job));
}

TEST_F(TiffWriting, HonoursTheCompressionLevelAndSparseOk) {
  const auto size_with = [this](const Names& options) {
    output_of(job).creation_options = options;
    run(job);
    return std::filesystem::file_size("out.tif");
  };
  EXPECT_LT(size_with({"COMPRESS=DEFLATE", "ZLEVEL=12"}),
            size_with({"COMPRESS=DEFLATE", "ZLEVEL=1"}));
  EXPECT_LT(size_with({"COMPRESS=ZSTD", "ZSTD_LEVEL=19"}),
            size_with({"COMPRESS=ZSTD", "ZSTD_LEVEL=1"}));
  EXPECT_EQ(size_with({"BLOCKXSIZE=32", "BLOCKYSIZE=32"}) -
                size_with({"BLOCKXSIZE=32", "BLOCKYSIZE=32", "SPARSE_OK=YES"}),
            6U * 32 * 32 * 4);
}

TEST_F(TiffWriting, GivesTheSameFileOnAnyNumberOfThreads) {
  output_of(job).creation_options = {"COMPRESS=DEFLATE", "BLOCKXSIZE=16", "BLOCKYSIZE=16"};
  job.resources.threads = 4;
  run(job);
  const std::string file = read_text("out.tif");
  job.resources.threads = 1;
  run(job);
  EXPECT_TRUE(read_text("out.tif") == file);
}

TEST_F(TiffWriting, CompressMeansZstdWithAPredictorAndConflictsAreRefused) {
  output_of(job).compress = true;
  for (const char* format : {"GTiff", "COG"}) {
    output_of(job).format = format;
    for (const auto& [type, predictor] :
         {std::pair(PixelType::float32, "3"), {PixelType::int16, "2"}}) {
      output_of(job).type = type;
      run(job);
      EXPECT_TRUE(contains(gdalinfo("out.tif"), "COMPRESSION=ZSTD"));
      EXPECT_TRUE(contains(gdalinfo("out.tif"), std::string("PREDICTOR=") + predictor));
    }
  }
  output_of(job).creation_options = {"COMPRESS=LZW"};
  EXPECT_FAILS(usage, "Output::compress means ZSTD, but Output::creation_options asks for LZW",
               run(job));
  output_of(job) = {"out.tif", "", {"ENDIANNESS=INVERTED", "COMPRESS=LZW", "PREDICTOR=3"}};
  EXPECT_FAILS(usage, "garbles PREDICTOR=3", run(job));
  const Job lerc{job.inputs,
                 {{{{Kernel::find("curvature"), {}, {"plan", "mean"}}},
                   {.to = "out.tif", .creation_options = {"COMPRESS=LERC"}, .nodata = missing}}}};
  EXPECT_FAILS(usage, "cannot read LERC back", run(lerc));
  output_of(job) = {.to = "out.img", .compress = true};
  EXPECT_FAILS(usage, "Output::compress is for GeoTIFF and COG", run(job));
}

TEST_F(TiffWriting, PublishesTheSidecarsThatGdalMakes) {
  output_of(job).creation_options = {"TFW=YES"};
  run(job);
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tfw", "out.tif"}));
}

}  // namespace
}  // namespace rasterproc::test
