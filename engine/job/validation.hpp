// What is refused in a request, before any work. Each function throws an error that names the
// cause.
#pragma once

#include "job/opened_job.hpp"

namespace rasterproc {

/// Checks what can be told before anything is opened: the resources.
Job validated(Job job);

/// Checks that the inputs and the outputs suit each other and the job.
void validate(const OpenedJob& opened, Opening::Purpose purpose);

/// Throws a usage error if the graph has an operation on the whole raster, which `whatever` cannot
/// have.
void refuse_operations(const Graph& graph, std::string_view whatever);

/// Throws if a borrowed output is, or overlaps, one of the inputs.
void refuse_work_in_place(const ResolvedOutput& output, const Inputs& inputs);

}  // namespace rasterproc
