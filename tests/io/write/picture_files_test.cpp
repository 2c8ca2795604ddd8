#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class PictureFiles : public JobTest {
 protected:
  /// A job whose picture has `red`, the opposite of that as green, and a blue of 40.
  static Job picture_of(const Cells& red) {
    return job_for(Kernel::from_expression("rgb(A, 255 - A, 40)"), red);
  }

  static std::vector<double> colour_at(const std::string& path, std::int64_t x, std::int64_t y) {
    std::vector<double> colour;
    for (int band = 1; band <= 4; ++band) colour.push_back(read_raster(path, band).at(x, y));
    return colour;
  }

  const Cells all_values =
      surface({256, 8}, [](double x, double y) { return y < 4 ? x : missing; });
};

TEST_F(PictureFiles, HaveFourBytesWithAlphaAndAllValuesFree) {
  Job job = picture_of(all_values);
  for (const Output& output : std::vector<Output>{
           {"out.tif"}, {"cog.tif", "COG"}, {"out.png"}, {.to = "small.tif", .compress = true}}) {
    SCOPED_TRACE(output.name());
    output_of(job) = output;
    EXPECT_TRUE(agree(run(job), all_values));
    const std::string info = gdalinfo(output.name());
    for (const std::string colour : {"Red", "Green", "Blue", "Alpha"})
      EXPECT_TRUE(contains(info, "Type=Byte, ColorInterp=" + colour));
    EXPECT_TRUE(contains(info, "PER_DATASET ALPHA"));
    EXPECT_FALSE(contains(info, "NoData"));
    EXPECT_EQ(colour_at(output.name(), 0, 0), (std::vector<double>{0, 255, 40, 255}));
    EXPECT_EQ(read_raster(output.name(), 4).at(9, 4), 0);
  }
}

TEST_F(PictureFiles, HaveOverviewsThatTransparentCellsDoNotDarken) {
  Job job =
      picture_of(surface({128, 128}, [](double x, double) { return x < 61 ? 200 : missing; }));
  output_of(job) = {"out.tif", "COG", {"BLOCKSIZE=32"}};
  run(job);
  for (const int level : {1, 2}) {
    const std::int64_t border = 60 >> level;
    const Cells alpha = read_overview("out.tif", level, 4);
    EXPECT_EQ(alpha.at(border - 1, 5), 255);
    EXPECT_GT(alpha.at(border, 5), 0);
    EXPECT_EQ(alpha.at(border + 1, 5), 0);
    EXPECT_EQ(read_overview("out.tif", level, 1).at(border, 5), 200);
    EXPECT_EQ(read_overview("out.tif", level, 2).at(border, 5), 55);
  }
}

TEST_F(PictureFiles, HaveAPreviewInTheirOwnColoursAndStatisticsOfWhatIsOpaque) {
  Job job =
      picture_of(surface({40, 8}, [](double x, double y) { return y < 4 ? 100 + x : missing; }));
  output_of(job) = {.to = "out.tif", .preview = "p.png", .stats = true};
  run(job);
  EXPECT_EQ(colour_at("p.png", 10, 1), (std::vector<double>{110, 145, 40, 255}));
  EXPECT_EQ(read_raster("p.png", 4).at(10, 6), 0);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Minimum=100.000, Maximum=139.000, Mean=119.500"));
}

TEST_F(PictureFiles, AreTransparentOutsideACutline) {
  const Cells red = surface({20, 20}, [](double x, double) { return x; });
  const std::vector<Polygon> plot{{{{0, 0}, {20, 0}, {7.3, 20}}}};
  Job job = picture_of(red);
  job.cutline = write_polygons("plot.gpkg", plot);
  EXPECT_TRUE(agree(run(job), within_polygons(red, plot)));
}

TEST_F(PictureFiles, AreDeflatedInACogLikeAnyRasterUnlessACodecIsGiven) {
  const auto cog_info = [&](Job job, const Names& options, std::optional<PixelType> type = {}) {
    output_of(job) = {"out.tif", "COG", options, type};
    EXPECT_TRUE(agree(run(job), all_values));
    return gdalinfo("out.tif");
  };
  const std::string picture = cog_info(picture_of(all_values), {});
  const std::string integers = cog_info(copying_job("in.tif"), {}, PixelType::int16);
  const std::string floats = cog_info(copying_job("in.tif"), {});
  for (const std::string& info : {picture, integers, floats})
    EXPECT_TRUE(contains(info, "COMPRESSION=DEFLATE"));
  for (const std::string& info : {picture, integers}) EXPECT_TRUE(contains(info, "PREDICTOR=2"));
  EXPECT_TRUE(contains(floats, "PREDICTOR=3"));
  EXPECT_TRUE(contains(cog_info(copying_job("in.tif"), {"compress=lzw"}), "COMPRESSION=LZW"));
  EXPECT_FALSE(contains(cog_info(copying_job("in.tif"), {"COMPRESS=NONE"}), "COMPRESSION="));
  EXPECT_FALSE(contains(cog_info(copying_job("in.tif"), {"PREDICTOR=NO"}), "PREDICTOR=3"));
}

TEST_F(PictureFiles, RefuseAnotherTypeANodataValueAndJpeg) {
  Job job = picture_of(all_values);
  for (const Output& output : std::vector<Output>{{.to = "out.tif", .type = PixelType::int16},
                                                  {.to = "out.tif", .nodata = 0.0}}) {
    output_of(job) = output;
    EXPECT_FAILS(usage, "picture", run(job));
  }
  output_of(job) = {"out.jpg"};
  EXPECT_FAILS(usage, "a JPEG has no alpha", run(job));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

}  // namespace
}  // namespace rasterproc::test
