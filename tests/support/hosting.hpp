#pragma once

#include "support/arrays.hpp"

namespace rasterproc::test {

class Hosting : public JobTest {
 protected:
  Job from_memory(const Step& step, double cell = 1) {
    return job_with({{Array{heights.view(), {{{0, cell, 0, 0, 0, -cell}}, "EPSG:32632"}}}}, {step});
  }

  const Cells ground = terrain({150, 120}, 0.02);
  Floats heights{ground};
};

}  // namespace rasterproc::test
