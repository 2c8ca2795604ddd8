#include "io/footprint.hpp"

#include <cpl_minixml.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/gdal.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code not_a_file;
  return fs::equivalent(a, b, not_a_file);
}

std::vector<std::string> files_listed_by(GDALDatasetH dataset) {
  return to_strings(CPLStringList(GDALGetFileList(dataset)).List());
}

constexpr std::string_view separators = ":,\"{}?/";

bool may_start_a_path(std::string_view before) {
  if (before.empty() || separators.find(before.back()) == std::string_view::npos) return false;
  if (before.back() != '/') return true;
  before.remove_suffix(1);
  return before.substr(before.rfind('/') + 1).starts_with("vsi");
}

/// The files inside a name such as NETCDF:"a.nc":z, /vsizip/a.zip/b.tif or /vsisubfile/0,a.tif.
/// Every driver has a syntax of its own, so this tries each piece between likely separators.
std::vector<fs::path> files_in_name(const std::string& name, const fs::path& folder) {
  std::error_code unknown;
  if (fs::exists(folder / name, unknown)) return {folder / name};
  std::vector<fs::path> files;
  for (std::size_t start = 0; start < name.size(); ++start) {
    if (!may_start_a_path(std::string_view(name).substr(0, start))) continue;
    for (std::size_t end = start + 1; end <= name.size(); ++end) {
      if (end < name.size() && separators.find(name[end]) == std::string::npos) continue;
      const fs::path piece = folder / name.substr(start, end - start);
      if (fs::is_regular_file(piece, unknown)) files.push_back(piece);
    }
  }
  return files;
}

class Search {
 public:
  explicit Search(fs::path file) : file_(std::move(file)) {}

  /// A relative `name` starts from `folder`.
  bool finds(const std::string& name, const fs::path& folder, bool is_part) {
    if (!seen_.insert(folder / name).second) return false;
    const std::vector<fs::path> files = files_in_name(name, folder);
    if (std::ranges::any_of(files,
                            [this](const fs::path& path) { return is_same_file(path, file_); }))
      return true;
    if (is_part && files.empty()) return false;

    // A mosaic may have thousands of parts. Only one in the same folder can have this side-car.
    const auto folder_of = [](const fs::path& path) { return fs::absolute(path).parent_path(); };
    const bool open_any = !is_part || is_same_file(folder_of(files.front()), folder_of(file_));
    constexpr std::array<const char*, 2> only_mosaics{"VRT", nullptr};
    const std::string path =
        files.size() == 1 && files[0] == folder / name ? files[0].string() : name;
    const Dataset dataset(GDALOpenEx(path.c_str(), GDAL_OF_RASTER,
                                     open_any ? nullptr : only_mosaics.data(), nullptr, nullptr));
    if (!dataset) return false;
    for (const std::string& listed : files_listed_by(dataset.get())) {
      if (finds(listed, {}, true)) return true;
    }
    // GDAL lists only those parts of a mosaic whose names are plain files.
    const CSLConstList xml =
        format_of(dataset.get()) == "VRT" ? GDALGetMetadata(dataset.get(), "xml:VRT") : nullptr;
    return xml != nullptr && finds_in(CPLXMLTreeCloser(CPLParseXMLString(xml[0])).get(),
                                      fs::path(path).parent_path());
  }

 private:
  bool finds_in(const CPLXMLNode* node, const fs::path& folder) {
    for (; node != nullptr; node = node->psNext) {
      const std::string_view tag = node->pszValue;
      if (tag == "SourceFilename" || tag == "SourceDataset") {
        const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
        if (finds(CPLGetXMLValue(node, nullptr, ""), is_relative ? folder : fs::path(), true))
          return true;
      } else if (finds_in(node->psChild, folder)) {
        return true;
      }
    }
    return false;
  }

  fs::path file_;
  std::set<fs::path> seen_;
};

}  // namespace

bool is_read_for(const fs::path& file, const std::string& name) {
  const GdalMessages ignored;
  return Search(file).finds(name, {}, false);
}

std::vector<fs::path> files_of(const fs::path& raster) {
  const GdalMessages ignored;
  const Dataset dataset(GDALOpenEx(raster.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  const std::vector<std::string> names =
      dataset ? files_listed_by(dataset.get()) : std::vector<std::string>();
  return {names.begin(), names.end()};
}

}  // namespace rasterproc
