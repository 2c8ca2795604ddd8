#pragma once

#include <string>

#include "rasterproc/job.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc::cli {

/// Throws if the report would replace a file that the job reads or writes, or one that is no report
/// while the job may not overwrite, or if its folder is missing. Call it before the job runs.
void check_report_path(const std::string& path, const Job& job);

void write_report(const std::string& path, const Report& report);

}  // namespace rasterproc::cli
