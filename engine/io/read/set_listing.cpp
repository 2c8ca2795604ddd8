#include "io/read/set_listing.hpp"

#include <algorithm>
#include <filesystem>

#include "core/location.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/lookups.hpp"
#include "io/remote/listing.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<Location>;

// A file with one of these extensions is a member, so it is an error if it cannot be opened.
constexpr std::string_view raster_extensions =
    " .tif .tiff .gtiff .img .asc .jp2 .j2k .vrt .nc .nc4 .hgt .dem .bil .bip .bsq .flt .dt0 .dt1 "
    ".dt2 .grd .sdat .rst .grb .grb2 .grib .grib2 .hdf .h5 .pix .ers .ecw .sid .ntf .bt .kea ";
// These are rasters too, but beside others they are often mere previews.
constexpr std::string_view picture_extensions = " .png .jpg .jpeg .gif .bmp .webp ";
// GDAL opens some of these as rasters, although they only go with one.
constexpr std::string_view companion_extensions =
    " .xml .ovr .msk .aux .rrd .hdr .prj .stx .sgrd .mgrd .rdc .tfw .wld .txt .md .pdf .htm .html "
    ".json .geojson .csv .log .shp .shx .dbf .kml .kmz .qml .rasterproc .rasterproc-partial ";

bool has_extension(const Location& path, std::string_view extensions) {
  return extensions.find(" " + lower_case(path.extension()) + " ") != std::string_view::npos;
}

std::optional<bool> is_folder(const Location& path) {
  if (path.is_remote()) return is_remote_folder(path);
  VSIStatBufL status{};
  if (VSIStatExL(path.c_str(), &status, VSI_STAT_EXISTS_FLAG | VSI_STAT_NATURE_FLAG) != 0)
    return std::nullopt;
  return VSI_ISDIR(status.st_mode);
}

bool has_wildcard(const Location& name) {
  // In a URL, "?" begins the query and "[" an address.
  const std::string& text = name.text();
  return name.is_remote() ? text.substr(0, text.find('?')).find('*') != std::string::npos
                          : text.find_first_of("*?[") != std::string::npos;
}

/// The entries of a folder whose names fit a pattern.
Paths entries_of(const Location& folder, const std::string& pattern) {
  const Location name = folder.empty() ? "." : folder;
  const GdalMessages messages;
  const std::vector<std::string> entries =
      name.is_remote() ? list_remote_folder(name)
                       : to_strings(CPLStringList(VSIReadDir(name.c_str())).List());
  messages.check(true, ErrorKind::input, "list", name.text());
  Paths paths;
  for (std::string entry : entries) {
    if (entry.ends_with('/')) entry.pop_back();
    if (entry != "." && entry != ".." && os::fits_pattern(entry, pattern))
      paths.push_back(folder / entry);
  }
  return paths;
}

/// Those folders, and all below them. An output that is being made is left out.
Paths with_subfolders(Paths folders) {
  for (std::size_t i = 0; i < folders.size(); ++i) {
    for (const Location& path : entries_of(folders[i], "*")) {
      std::error_code unknown;
      if (is_folder(path) == true && !fs::is_symlink(path, unknown) &&
          !has_extension(path, companion_extensions))
        folders.push_back(path);
    }
  }
  return folders;
}

Paths matches_of(const Location& pattern) {
  Paths paths{""};
  bool must_exist = false;
  for (const Location piece : pattern.path()) {
    if (piece == "**") {
      paths = with_subfolders(paths);
      must_exist = true;
      continue;
    }
    // A folder may have a name such as "survey [2024]".
    const bool is_wild = has_wildcard(piece) && (must_exist || pattern.is_remote() ||
                                                 !is_folder(paths[0] / piece).has_value());
    Paths longer;
    for (const Location& path : paths) {
      if (has_extension(path, " .rasterproc-partial ") && must_exist) continue;
      if (is_wild) {
        std::ranges::move(entries_of(path, piece.text()), std::back_inserter(longer));
      } else if (!must_exist || is_folder(path / piece).has_value()) {
        longer.push_back(path / piece);
      }
    }
    must_exist = must_exist || is_wild;
    paths = std::move(longer);
  }
  return paths;
}

/// Leaves out what is no raster, unless the pattern `asks_for` its very extension.
Paths rasters_among(Paths paths, const std::string& asks_for) {
  const auto is_raster = [](const Location& path) {
    return has_extension(path, raster_extensions);
  };
  const bool has_rasters = std::ranges::any_of(paths, is_raster);
  std::erase_if(paths, [&](const Location& path) {
    if (is_raster(path) || (!asks_for.empty() && path.extension() == asks_for)) return false;
    if (has_extension(path, companion_extensions)) return true;
    const bool is_picture = has_extension(path, picture_extensions);
    if (is_picture && !has_rasters) return false;
    const Dataset dataset = open_raster(path.text());
    if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return true;
    GeoTransform transform{};
    return is_picture && GDALGetGeoTransform(dataset.get(), transform.data()) != CE_None;
  });
  std::ranges::sort(paths, precedes_naturally, &Location::text);
  return paths;
}

Paths listed_in(const Location& list) {
  const std::string text = read_text_file(list);
  Paths paths;
  for (std::string_view line : split_lines(text)) {
    line = trimmed(line);
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"'))
      line = line.substr(1, line.size() - 2);
    if (line.empty() || line.starts_with('#')) continue;
    const Location name = line;
    paths.push_back(name.is_relative() ? list.parent_path() / name : name);
  }
  return paths;
}

Paths paths_in_set(const std::string& name) {
  // To ask a server whether a name is a folder would cost every job a request.
  const bool is_far = Location(name).is_remote() || Location(name).is_stream();
  if (is_far && !name.ends_with('/') && !has_wildcard(name) && !name.starts_with('@')) return {};
  start_gdal();
  const ReadSettings settings;
  const GdalMessages ignored;
  const std::optional<bool> folder = is_far ? std::nullopt : is_folder(name);
  if (name.starts_with('@') && !folder) {
    Paths paths = listed_in(name.substr(1));
    if (paths.empty()) fail(ErrorKind::input, "the list {} names no file", name.substr(1));
    return paths;
  }
  const bool is_pattern = !folder && has_wildcard(name);
  if ((!is_pattern && !folder.value_or(is_far)) || (!(is_far && is_pattern) && open_raster(name)))
    return {};
  const NoListing no_listing;
  const Location path = Location(name).as_virtual_file();
  Paths paths = is_pattern ? rasters_among(matches_of(path), path.extension())
                           : rasters_among(entries_of(path, "*"), {});
  if (!paths.empty()) return paths;
  if (is_pattern)
    fail(ErrorKind::input,
         "no raster matches the pattern {}; check its folder, and the letter case", name);
  fail(ErrorKind::input,
       "there is no raster directly in the folder {}; for those in its subfolders, give a pattern "
       "such as '{}'",
       name, (Location(name) / "**" / "*.tif"));
}

}  // namespace

std::vector<std::string> list_set(const std::string& name) {
  std::vector<std::string> files;
  for (const Location& path : paths_in_set(name)) files.push_back(path.text());
  return files;
}

}  // namespace rasterproc
