#include "support/jobs.hpp"

namespace rasterproc::test {

Kernel pixel_kernel(const std::string& header, const std::string& body) {
  return Kernel::from_source("//! rasterproc 1\n//! input a\n//! output out real\n" + header +
                             "\nreal pixel(PIXEL) {\n" + body + "\n}\n");
}

Job JobTest::job_for(const Kernel& kernel, const Cells& input, const RasterOptions& options) {
  return {{{write_raster("in.tif", {input}, options)}}, {kernel}, {"out.tif"}};
}

Job JobTest::slope_of(const Cells& input, const RasterOptions& options) {
  return job_for(Kernel::find("slope"), input, options);
}

Cells JobTest::run(Job job) {
  job.output.overwrite = true;
  report = engine.run(job);
  return read_raster(job.output.path);
}

}  // namespace rasterproc::test
