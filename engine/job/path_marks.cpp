#include "job/path_marks.hpp"

#include <algorithm>
#include <regex>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "os/folders.hpp"

namespace rasterproc {
namespace {

void check_output_name(const std::string& path) {
  if (const auto reason =
          Location(path).is_local() ? os::why_not_a_name(Location(path).filename()) : std::nullopt)
    fail(ErrorKind::usage, "cannot write {}: {}", path, *reason);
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
    if (const auto* path = std::get_if<std::string>(&chain.output.to)) check_output_name(*path);
    check_output_name(chain.output.preview);
  }
  if (!job.group && has_mark(job, date_mark))
    fail(ErrorKind::usage, "{} in a path stands for each group of dates, so give `--group` too",
         date_mark);
  if (job.group && has_mark(job, name_mark))
    fail(ErrorKind::usage, "with `--group` a file is written for each {}, and not for each {}",
         date_mark, name_mark);
}

}  // namespace rasterproc
