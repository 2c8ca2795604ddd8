#include "report_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "paths.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc::cli {
namespace {

namespace fs = std::filesystem;

std::string resolved(const std::string& path) {
  std::error_code unknown;
  return text_of(fs::weakly_canonical(fs::absolute(path_of(path), unknown), unknown));
}

/// Whether `file` is what an output's `name` stands for, with any "{name}" filled in.
bool is_named_by(const std::string& name, const std::string& file) {
  constexpr std::string_view mark = "{name}";
  const std::string whole = resolved(name);
  if (whole.find(mark) == std::string::npos) return !name.empty() && file == whole;
  return file.starts_with(whole.substr(0, whole.find(mark))) &&
         file.ends_with(whole.substr(whole.rfind(mark) + mark.size())) &&
         path_of(file).extension() == path_of(whole).extension();
}

/// Whether the output, or a side-car or a folder that comes with it, may take that file's name.
bool is_written_for(const std::string& output, const std::string& file) {
  for (const char* suffix : {"", ".aux.xml", ".ovr", ".msk", ".rasterproc-partial"}) {
    if (is_named_by(output + suffix, file) ||
        resolved(output + suffix) == text_of(path_of(file).parent_path()))
      return true;
  }
  return std::ranges::any_of(
      std::array{".hdr", ".prj", ".clr", ".tfw", ".wld"}, [&](const char* extension) {
        return is_named_by(text_of(path_of(output).replace_extension(extension)), file);
      });
}

/// Whether nothing is lost with that file: it is blank, or begins as a report of any release does.
bool holds_at_most_a_report(const std::string& path) {
  std::ifstream file(path_of(path));
  std::string start;
  for (char c = 0; start.size() < 100 && file >> c;) start += c;
  return file.is_open() &&
         (start.empty() || (start.starts_with(R"({"version":")") &&
                            start.find(R"(","device":{"index":)") != std::string::npos));
}

}  // namespace

void check_report_path(const std::string& path, const Job& job) {
  const auto refuse = [&](ErrorKind kind, std::string_view reason) {
    throw Error(kind, fmt::format("cannot write the report {}: {}", path, reason));
  };
  for (const Chain& chain : job.chains) {
    if (is_written_for(chain.output.name(), resolved(path)))
      refuse(ErrorKind::usage, "that is the output, or a part of it");
    if (is_named_by(chain.output.preview, resolved(path)))
      refuse(ErrorKind::usage, "that is the preview");
  }
  for (const Input& input : job.inputs) {
    if (resolved(path) == resolved(input.name())) refuse(ErrorKind::usage, "that is an input");
  }
  std::error_code unknown;
  if (fs::is_directory(path_of(path), unknown)) refuse(ErrorKind::output, "that is a folder");
  if (!fs::is_directory(fs::absolute(path_of(path), unknown).parent_path(), unknown)) {
    refuse(ErrorKind::output, "there is no such folder");
  }
  // /dev/stdout is a regular file if the shell has redirected it to one.
  const bool is_stream = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  if (is_stream || !fs::is_regular_file(path_of(path), unknown) || holds_at_most_a_report(path))
    return;
  if (reads_file(job, path))
    refuse(ErrorKind::usage, "the job reads that file; choose another name");
  if (std::ranges::none_of(job.chains, [](const Chain& chain) { return chain.output.overwrite; })) {
    refuse(
        ErrorKind::usage,
        "that file holds something else; choose another name, or give --overwrite to replace it");
  }
}

void write_report(const std::string& path, const Report& report) {
  std::ofstream file(path_of(path), std::ios::binary);
  file << to_json(report);
  file.close();
  if (!file) {
    throw Error(ErrorKind::output, fmt::format("cannot write the report {}: {}", path,
                                               std::generic_category().message(errno)));
  }
}

}  // namespace rasterproc::cli
