// The words in braces that make an output's path stand for several.
#pragma once

#include <string_view>

#include "rasterproc/job.hpp"

namespace rasterproc {

constexpr std::string_view name_mark = "{name}";  ///< The stem of each file of a set.
constexpr std::string_view date_mark = "{date}";  ///< The name of each group of dates.

/// Whether the path of any of the job's outputs has that mark.
bool has_mark(const Job& job, std::string_view mark);

/// Throws if a path has a mark that is unknown, or that the job gives no meaning.
void check_marks(const Job& job);

}  // namespace rasterproc
