// What an input's values are: their unit, date and missing cells, and how they may be resampled.
#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// Warns once that the input has a value which is taken for missing.
VoidListener void_listener(const std::string& name, JobContext& context);

/// Adds to each band what the input's CRS, and the name of its file, say of it. The input
/// must still be on its own grid.
void describe_values(OpenedInput& input);

/// Throws if a stack's file has several bands that are not the steps of a time axis.
void check_is_one_layer_or_a_series(const OpenedInput& input);

/// Bilinear for what is measured, and nearest for what is, or may be, classes or bearings.
Resampling default_resampling(const Raster& raster, bool is_taken_for_heights);

/// Throws if an input of classes has been averaged or interpolated.
void refuse_blending(const OpenedInput& classes);

}  // namespace rasterproc
