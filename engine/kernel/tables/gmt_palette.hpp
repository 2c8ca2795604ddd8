// GMT's colour palette tables.
#pragma once

#include "kernel/tables/ramp.hpp"

namespace rasterproc {

/// Whether a text is a palette of GMT. gdaldem's colour files are often named .cpt too, so the
/// file's `name` only settles rows that both could have.
bool is_gmt_palette(const std::string& text, const std::string& name);

/// A mistake is a usage error that names its line.
Ramp read_gmt_palette(const std::string& text);

}  // namespace rasterproc
