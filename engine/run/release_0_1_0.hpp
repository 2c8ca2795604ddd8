// The two parts of a fingerprint that release 0.1.0 computed differently, so that its journals
// resume.
#pragma once

#include <filesystem>

#include "plan/graph.hpp"

namespace rasterproc {

/// It summarised an .aux.xml by whole lines.
std::string settings_in_aux_0_1_0(const std::filesystem::path& path);

/// It knew the built-in kernels by their text too, comments and all.
std::string kernel_digest_0_1_0(const Graph& graph, const Graph::Output& output);

}  // namespace rasterproc
