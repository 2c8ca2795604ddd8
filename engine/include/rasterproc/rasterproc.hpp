#pragma once

// The whole API:
//
//   rasterproc::Engine engine;
//   engine.run({.inputs = {{"dem.tif"}},
//               .step = {rasterproc::Kernel::find("slope"), {{"unit", "percent"}}},
//               .output = {"slope.tif"}});

#include "rasterproc/device.hpp"
#include "rasterproc/engine.hpp"
#include "rasterproc/error.hpp"
#include "rasterproc/geometry.hpp"
#include "rasterproc/job.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/process.hpp"
#include "rasterproc/report.hpp"
#include "rasterproc/types.hpp"
