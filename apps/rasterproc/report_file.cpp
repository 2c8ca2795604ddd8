#include "report_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "rasterproc/error.hpp"

namespace rasterproc::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code unknown;
  return fs::weakly_canonical(fs::absolute(path, unknown), unknown);
}

}  // namespace

void check_report_path(const std::string& path, const Job& job) {
  const auto refuse = [&](ErrorKind kind, std::string_view reason) {
    throw Error(kind, fmt::format("cannot write the report {}: {}", path, reason));
  };
  for (const Chain& chain : job.chains) {
    if (resolved(path) == resolved(chain.output.name()))
      refuse(ErrorKind::usage, "that is the output");
    if (resolved(path) == resolved(chain.output.preview))
      refuse(ErrorKind::usage, "that is the preview");
  }
  for (const Input& input : job.inputs) {
    if (resolved(path) == resolved(input.name())) refuse(ErrorKind::usage, "that is an input");
  }
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) refuse(ErrorKind::output, "that is a folder");
  if (!fs::is_directory(fs::absolute(path, unknown).parent_path(), unknown)) {
    refuse(ErrorKind::output, "there is no such folder");
  }
  // With its value forgotten, --report takes the next word, which may name a raster.
  const bool is_named_json = fs::path(path).extension() == ".json";
  if (char first = 0; !is_named_json && !path.starts_with("/dev/") &&
                      fs::is_regular_file(path, unknown) && std::ifstream(path) >> first &&
                      first != '{') {
    refuse(ErrorKind::usage, "that file holds something else; choose a name that ends in .json");
  }
}

void write_report(const std::string& path, const Report& report) {
  std::ofstream file(path);
  file << to_json(report);
  file.close();
  if (!file) {
    throw Error(ErrorKind::output, fmt::format("cannot write the report {}: {}", path,
                                               std::generic_category().message(errno)));
  }
}

}  // namespace rasterproc::cli
