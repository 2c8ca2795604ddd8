// What release 0.1.0 did differently, so that its journals resume where that is right.
#pragma once

#include "core/location.hpp"
#include "job/opened_job.hpp"

namespace rasterproc {

/// The settings in an .aux.xml as 0.1.0 summarised them, by whole lines.
std::string settings_in_aux_0_1_0(const Location& path);

/// The digest of an output's kernels as in 0.1.0, which included the text of the built-in ones.
std::string kernel_digest_0_1_0(const Graph& graph, const Graph::Output& output);

/// Whether 0.1.0 may have given other cells for an output, which must then not be mixed with ours.
bool is_corrected_since_0_1_0(const OpenedJob& opened, const Graph::Output& output,
                              const Band& band);

/// The kernel without the numbers that it has gained since, as far as those change nothing.
BoundKernel as_bound_by_0_1_0(BoundKernel kernel);

}  // namespace rasterproc
