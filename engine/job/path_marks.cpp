#include "job/path_marks.hpp"

#include <algorithm>
#include <regex>

#include "core/fail.hpp"
#include "core/location.hpp"

namespace rasterproc {
namespace {

void refuse_unknown_marks(const std::string& path) {
  static const std::regex unknown(R"(\{(?!(name|date|z|x|y)\})[A-Za-z_]+\})");
  for (std::sregex_iterator word(path.begin(), path.end(), unknown), end; word != end; ++word) {
    const std::size_t slash = path.find_first_of("/\\", static_cast<std::size_t>(word->position()));
    std::error_code absent;
    if (std::filesystem::is_directory(Location(path.substr(0, slash)), absent)) continue;
    fail(ErrorKind::usage,
         "{} has {}, which stands for nothing; a path may have {{name}}, {{date}}, or {{z}}, {{x}} "
         "and {{y}}",
         path, word->str());
  }
}

}  // namespace

bool has_mark(const Job& job, std::string_view mark) {
  return std::ranges::any_of(job.chains, [mark](const Chain& chain) {
    const auto* path = std::get_if<std::string>(&chain.output.to);
    return path != nullptr && path->find(mark) != std::string::npos;
  });
}

void check_marks(const Job& job) {
  for (const Chain& chain : job.chains) {
    if (const auto* path = std::get_if<std::string>(&chain.output.to)) refuse_unknown_marks(*path);
    refuse_unknown_marks(chain.output.preview);
  }
  if (!job.group && has_mark(job, date_mark))
    fail(ErrorKind::usage, "{} in a path stands for each group of dates, so give `--group` too",
         date_mark);
  if (job.group && has_mark(job, name_mark))
    fail(ErrorKind::usage, "with `--group` a file is written for each {}, and not for each {}",
         date_mark, name_mark);
}

}  // namespace rasterproc
