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

  output_of(job).to = "new.tif";
  EXPECT_FAILS(output, "p.png exists; give Output::overwrite", engine.run(job));
  output_of(job).preview = "dem.tif";
  EXPECT_FAILS(usage, "'dem.tif' must end in .png", run(job));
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
