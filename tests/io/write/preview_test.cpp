#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Previews : public JobTest {};

TEST_F(Previews, DownsamplesStretchesAndMakesMissingCellsTransparent) {
  Job job = job_for(Kernel::from_expression("A"),
                    surface({3000, 30}, [](double x, double y) { return y < 15 ? x : missing; }));
  output_of(job).preview = "p.png";
  run(job);
  const Cells picture = read_raster("p.png");
  EXPECT_EQ(picture.size, (Size{1000, 10}));
  EXPECT_EQ(picture.at(15, 0), 0);
  EXPECT_NEAR(picture.at(500, 4), 128, 1);
  EXPECT_EQ(picture.at(985, 0), 255);
  EXPECT_TRUE(std::isnan(picture.at(500, 5)));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif", "p.png"}));

  output_of(job).preview = "dem.tif";
  EXPECT_FAILS(usage, "'dem.tif' must end in .png", run(job));
}

TEST_F(Previews, ReplacesOnlyAnEarlierPreviewUnaskedAndNeverAnInput) {
  Job job = job_for(Kernel::from_expression("A"), terrain({9, 9}));
  for (const char* path : {"first.tif", "second.tif"}) {
    output_of(job) = {.to = path, .preview = "p.png"};
    engine.run(job);
  }
  const std::string photo = read_text(gdal_translate("in.tif", "photo.png", {"-ot", "Byte"}));
  output_of(job) = {.to = "third.tif", .preview = "photo.png"};
  EXPECT_FAILS(output, "photo.png exists; give Output::overwrite", engine.run(job));
  EXPECT_EQ(read_text("photo.png"), photo);
  job.inputs[0].from = output_of(job).preview = "p.png";
  EXPECT_FAILS(usage, "p.png is an input", run(job));
}

TEST_F(Previews, PutsNorthUp) {
  Job job =
      job_for(Kernel::from_expression("A"), surface({9, 9}, [](double, double y) { return y; }),
              {.transform = {{5e5, 1, 0, 5e6, 0, 1}}});
  output_of(job).preview = "p.png";
  run(job);
  EXPECT_EQ(read_raster("p.png").at(0, 0), 255);
}

}  // namespace
}  // namespace rasterproc::test
