#include "support/jobs.hpp"

namespace rasterproc::test {

Kernel pixel_kernel(const std::string& header, const std::string& body) {
  return Kernel::from_source("//! rasterproc 1\n//! input a\n//! output out real\n" + header +
                             "\nreal pixel(PIXEL) {\n" + body + "\n}\n");
}

Job job_with(const std::vector<Input>& inputs, const std::vector<Step>& steps) {
  return {inputs, {{steps, {"out.tif"}}}};
}

Job JobTest::job_for(const Kernel& kernel, const Cells& input, const RasterOptions& options) {
  return job_with({{write_raster("in.tif", {input}, options)}}, {{kernel}});
}

Job JobTest::slope_of(const Cells& input, const RasterOptions& options) {
  return job_for(Kernel::find("slope"), input, options);
}

Cells JobTest::run_in_several_tilings(Job job) {
  Cells whole = run(job);
  for (const Size tile : {Size{17, 40}, Size{33, 3}}) {
    job.resources.tile = tile;
    EXPECT_TRUE(same_bits(run(job), whole)) << "in tiles of " << tile.width << " x " << tile.height;
  }
  return whole;
}

Cells JobTest::compute(const std::string& kernel, const std::map<std::string, Value>& parameters,
                       const Cells& input, const RasterOptions& options, const Names& outputs) {
  return run_in_several_tilings(job_with({{write_raster("in.tif", {input}, options)}},
                                         {{Kernel::find(kernel), parameters, outputs}}));
}

Cells JobTest::run(Job job) {
  for (Chain& chain : job.chains) chain.output.overwrite = true;
  report = engine.run(job);
  return read_raster(output_of(job).name());
}

}  // namespace rasterproc::test
