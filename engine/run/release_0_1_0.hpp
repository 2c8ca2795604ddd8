// The two parts of a fingerprint that release 0.1.0 computed differently, so that its journals
// resume.
#pragma once

#include <filesystem>

#include "plan/graph.hpp"

namespace rasterproc {

/// The settings in an .aux.xml as 0.1.0 summarised them, by whole lines.
std::string settings_in_aux_0_1_0(const std::filesystem::path& path);

/// The digest of an output's kernels as in 0.1.0, which included the text of the built-in ones.
std::string kernel_digest_0_1_0(const Graph& graph, const Graph::Output& output);

}  // namespace rasterproc
