// Which files a folder, a pattern or a list stands for.
#pragma once

#include <string>
#include <vector>

#include "core/job_context.hpp"

namespace rasterproc {

/// The rasters of a set, in order, or none if `name` is not a set. An empty set is an error.
/// Those in archives have names such as /vsizip/a.zip/b.tif.
std::vector<std::string> list_set(const std::string& name, JobContext& context);

/// Whether a set is a `@list`, whose files the user has chosen one by one.
bool is_file_list(const std::string& name);

/// What `{name}` stands for with each file: its stem, or its zip file's if another has that stem.
std::vector<std::string> output_stems(const std::vector<std::string>& files);

}  // namespace rasterproc
