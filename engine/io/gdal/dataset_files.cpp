#include "io/gdal/dataset_files.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "core/system.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/mosaic.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code not_a_file;
  return fs::equivalent(a, b, not_a_file);
}

bool lies_in(const fs::path& inner, const fs::path& outer) {
  std::error_code unknown;
  for (fs::path at = fs::canonical(inner, unknown); at.has_relative_path(); at = at.parent_path()) {
    if (is_same_file(at, outer)) return true;
  }
  return false;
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

/// Goes through the files of a raster until `is_sought` says yes.
class FileSearch {
 public:
  /// A mosaic may have thousands of parts. Only those in `near` are opened to learn their
  /// side-cars; or without that, those whose cells or header may be in a file of another name.
  FileSearch(std::function<bool(const fs::path&)> is_sought, std::optional<fs::path> near)
      : is_sought_(std::move(is_sought)), near_(std::move(near)) {}

  /// A relative `name` starts from `folder`.
  bool finds(const std::string& name, const fs::path& folder, bool is_part) {
    if (!seen_.insert(folder / name).second) return false;
    const std::vector<fs::path> files = files_in_name(name, folder);
    if (std::ranges::any_of(files, is_sought_)) return true;
    if (is_part && files.empty()) return false;

    const bool is_near =
        is_part && near_ && is_same_file(fs::absolute(files.front()).parent_path(), *near_);
    const bool is_header = is_part && !near_ && files[0].extension() != ".tif" &&
                           files[0].extension() != ".vrt" && has_sidecars(files[0]);
    const bool open_any = !is_part || is_near || is_header;
    constexpr std::array<const char*, 2> only_mosaics{"VRT", nullptr};
    const std::string path =
        files.size() == 1 && files[0] == folder / name ? files[0].string() : name;
    const Dataset dataset(GDALOpenEx(path.c_str(), GDAL_OF_RASTER,
                                     open_any ? nullptr : only_mosaics.data(), nullptr, nullptr));
    if (!dataset) return false;
    const bool is_mosaic = format_of(dataset.get()) == "VRT";
    // To list a mosaic's parts, GDAL may ask a server about each.
    for (const std::string& listed :
         is_mosaic && !near_ ? std::vector<std::string>() : files_listed_by(dataset.get())) {
      if (finds(listed, {}, true)) return true;
    }
    return std::ranges::any_of(
        Mosaic(dataset.get(), path).sources(),
        [this](const NamedSource& source) { return finds(source.name, source.folder, true); });
  }

 private:
  /// Whether parts with this one's extension are made of several files, going by the first of them.
  bool has_sidecars(const fs::path& part) {
    const auto [found, is_first] = have_sidecars_.try_emplace(part.extension());
    if (is_first) {
      found->second = std::ranges::any_of(files_of(part), [&](const fs::path& file) {
        return !file.string().starts_with(part.string()) && file.extension() != ".hdr";
      });
    }
    return found->second;
  }

  std::function<bool(const fs::path&)> is_sought_;
  std::optional<fs::path> near_;
  std::set<fs::path> seen_;
  std::map<fs::path, bool> have_sidecars_;
};

/// Those lines of an .aux.xml that bear on the values. A viewer adds statistics to it unasked.
std::string settings_in(const fs::path& path) {
  std::string settings;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    for (const char* tag : {"<NoDataValue", "<Scale", "<Offset", "<UnitType", "<SRS",
                            "<GeoTransform", "<ColorInterp"}) {
      if (trimmed(line).starts_with(tag)) settings += line;
    }
  }
  return settings;
}

/// Of a file and its usual side-cars, which GDAL would list only if it opened the file; or of all
/// in a folder.
void add_stamps(const fs::path& path, bool reads_overviews, std::set<std::string>& stamps) {
  const auto add = [&](const fs::path& file) {
    const bool is_auxiliary = file.string().ends_with(".aux.xml");
    const std::string stamp = is_auxiliary ? settings_in(file) : os::change_stamp(file);
    std::error_code absent;
    const bool is_unread = file.extension() == ".stx" ||
                           (file.extension() == ".ovr" && !reads_overviews) ||
                           (file.string().ends_with("-wal") && fs::is_empty(file, absent));
    // Files that came out of one archive may agree in name, size and times.
    if (!stamp.empty() && !is_unread)
      stamps.insert(fs::canonical(file, absent).string() + " " + stamp);
  };
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, not_a_folder)) {
    if (entry.is_regular_file()) add(entry);
  }
  if (!not_a_folder) return;
  for (const char* suffix : {"", ".aux.xml", ".msk", ".hdr", ".ovr", "-wal"})
    add(path.string() + suffix);
  if (path.extension() != ".tif") add(fs::path(path).replace_extension(".hdr"));
}

}  // namespace

std::vector<fs::path> files_in_name(const std::string& name, const fs::path& folder) {
  // Every driver has a syntax of its own, so this tries each piece between likely separators.
  std::error_code unknown;
  if (fs::exists(folder / name, unknown)) return {folder / name};
  std::vector<fs::path> files;
  for (std::size_t start = 0; start < name.size(); ++start) {
    if (!may_start_a_path(std::string_view(name).substr(0, start))) continue;
    for (std::size_t end = start + 1; end <= name.size(); ++end) {
      if (end < name.size() && separators.find(name[end]) == std::string::npos) continue;
      const fs::path piece = folder / name.substr(start, end - start);
      if (fs::is_regular_file(piece, unknown) ||
          (piece.extension() == ".zarr" && fs::exists(piece, unknown)))
        files.push_back(piece);
    }
  }
  return files;
}

bool is_read_for(const fs::path& file, const std::string& name) {
  const GdalMessages ignored;
  std::error_code unknown;
  const bool is_folder = fs::is_directory(file, unknown);
  const auto is_it = [&](const fs::path& path) {
    if (path.extension() == ".zarr") return lies_in(file, path) || lies_in(path, file);
    return is_folder ? lies_in(path, file) : is_same_file(path, file);
  };
  return FileSearch(is_it, fs::absolute(file).parent_path()).finds(name, {}, false);
}

std::string change_stamp_of(const std::string& name, const std::vector<std::string>& open_options) {
  const GdalMessages ignored;
  const bool asks_for_overview =
      option_list(open_options, "--oo").FetchNameValue("OVERVIEW_LEVEL") != nullptr;
  std::set<std::string> stamps;
  const auto note = [&](const fs::path& path) {
    // A VRT reads the overviews of a part that it shrinks.
    add_stamps(path, asks_for_overview || (path != name && path != name + ".ovr"), stamps);
    return false;
  };
  if (name.starts_with("/vsistdin"))
    return fmt::format("{}", std::random_device()());  // never the same twice
  FileSearch(note, std::nullopt).finds(name, {}, false);
  if (std::error_code unknown; !fs::exists(name, unknown))
    stamps.insert(name);  // it may choose a part of its file
  if (VSIStatBufL status{}; name.starts_with("/vsi") && VSIStatL(name.c_str(), &status) == 0) {
    stamps.insert(fmt::format("{} {}", status.st_size, status.st_mtime));
  }
  return join({stamps.begin(), stamps.end()}, "\n");
}

std::vector<fs::path> files_of(const fs::path& raster) {
  const GdalMessages ignored;
  const Dataset dataset(GDALOpenEx(raster.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  const std::vector<std::string> names =
      dataset ? files_listed_by(dataset.get()) : std::vector<std::string>();
  return {names.begin(), names.end()};
}

}  // namespace rasterproc
