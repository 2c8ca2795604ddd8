#include "rasterproc/engine.hpp"

namespace rasterproc {

std::string_view version() { return RASTERPROC_VERSION; }

}  // namespace rasterproc
