// The files of weights, colours and classes that a job's parameters name.
#pragma once

#include "kernel/tables/sheet.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// Whether that value of the parameter is a file's name, and not the table itself.
bool names_a_file(const Parameter& parameter, const std::string& value);

/// Reads every file that binding the job's steps may ask for.
TableFiles read_table_files(const Job& job);

}  // namespace rasterproc
