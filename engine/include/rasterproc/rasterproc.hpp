#pragma once

// Includes the whole C++ API. For example:
//
//   rasterproc::Engine engine;
//   const rasterproc::Step slope{rasterproc::Kernel::find("slope"), {{"unit", "percent"}}};
//   engine.run({.inputs = {{"dem.tif"}}, .chains = {{{slope}, {"slope.tif"}}}});

#include "rasterproc/device.hpp"
#include "rasterproc/engine.hpp"
#include "rasterproc/error.hpp"
#include "rasterproc/feature_table.hpp"
#include "rasterproc/geometry.hpp"
#include "rasterproc/job.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/options.hpp"
#include "rasterproc/parts.hpp"
#include "rasterproc/prepared.hpp"
#include "rasterproc/process.hpp"
#include "rasterproc/raster.hpp"
#include "rasterproc/report.hpp"
#include "rasterproc/self_test.hpp"
#include "rasterproc/types.hpp"
