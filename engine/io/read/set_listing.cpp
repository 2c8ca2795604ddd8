#include "io/read/set_listing.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "core/location.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/lookups.hpp"
#include "io/remote/listing.hpp"
#include "io/vector/layer.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<Location>;

// A file with one of these extensions is a member, so it is an error if it cannot be opened.
constexpr std::string_view raster_extensions =
    " .tif .tiff .gtiff .img .asc .jp2 .j2k .vrt .nc .nc4 .hgt .dem .bil .bip .bsq .flt .dt0 .dt1 "
    ".dt2 .grd .sdat .rst .grb .grb2 .grib .grib2 .hdf .h5 .pix .ers .ecw .sid .ntf .bt .kea .xyz ";
// These are rasters too, but beside others they are often mere previews.
constexpr std::string_view picture_extensions = " .png .jpg .jpeg .gif .bmp .webp ";
// GDAL opens some of these as rasters, although they only go with one.
constexpr std::string_view companion_extensions =
    " .xml .ovr .msk .aux .rrd .hdr .prj .stx .sgrd .mgrd .rdc .tfw .wld .md .pdf .htm .html "
    ".json .geojson .log .shp .shx .dbf .kml .kmz .qml .properties .rasterproc "
    ".rasterproc-partial ";
// These hold documents and tables more often than grids, so only `text_formats` may claim them.
constexpr std::string_view text_extensions = " .txt .csv ";
constexpr std::array<const char*, 7> text_formats{"AAIGrid", "GRASSASCIIGrid", "GSAG", "ISG",
                                                  "XYZ",     "ZMap",           nullptr};
constexpr std::string_view archive_extensions = " .zip .gz .tar .tgz ";

bool has_extension(const Location& path, std::string_view extensions) {
  return extensions.find(" " + lower_case(path.unzipped().extension()) + " ") !=
         std::string_view::npos;
}

std::optional<bool> is_folder(const Location& path) {
  if (path.is_remote()) return is_remote_folder(path);
  VSIStatBufL status{};
  if (VSIStatExL(path.c_str(), &status, VSI_STAT_EXISTS_FLAG | VSI_STAT_NATURE_FLAG) != 0)
    return std::nullopt;
  return VSI_ISDIR(status.st_mode);
}

bool has_wildcard(const Location& name) {
  if (name.is_stream()) return false;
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
      name.is_remote() ? list_remote_folder(name) : StringList(VSIReadDir(name.c_str())).strings();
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
  for (const Location& piece : pattern.pieces()) {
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

/// The files in an archive, at any depth, by the names under which GDAL reads them.
Paths files_in_archive(const Location& archive) {
  const std::string name = lower_case(archive.text());
  if (name.ends_with(".gz") && !name.ends_with(".tar.gz")) return {"/vsigzip/" + archive.text()};
  const Location root = (name.ends_with(".zip") ? "/vsizip/" : "/vsitar/") + archive.text();
  const std::vector entries = StringList(VSIReadDirRecursive(root.c_str())).strings();
  if (entries.empty())
    fail(ErrorKind::input,
         "cannot open the archive {}, which may hold tiles; fetch it again, or move it", archive);
  Paths files;
  for (const std::string& entry : entries) {
    const Location file = root / entry;
    // GDAL opens the same Arc/Info grid for each of its files.
    const bool is_repeat = has_extension(file, " .adf ") && lower_case(file.stem()) != "hdr";
    if (!entry.ends_with('/') && !file.filename().starts_with('.') && !is_repeat)
      files.push_back(file);
  }
  std::ranges::sort(files, precedes_naturally, &Location::text);
  return files;
}

/// Replaces each archive by its files, but for those that have been unpacked beside it.
Paths with_archives_opened(const Paths& paths, int depth = 2) {
  const std::set<Location> present(paths.begin(), paths.end());
  Paths files;
  for (const Location& path : paths) {
    if (depth == 0 || !has_extension(path, archive_extensions) || is_folder(path) == true) {
      files.push_back(path);
      continue;
    }
    for (const Location& file : with_archives_opened(files_in_archive(path), depth - 1)) {
      if (!present.contains(path.parent_path() / file.unzipped().filename())) files.push_back(file);
    }
  }
  return files;
}

enum class Finding {
  raster,     ///< It is a member, whether or not it opens.
  other,      ///< It is known to be something else.
  numbers,    ///< Columns of numbers that make no grid: a table, or a broken tile.
  unreadable  ///< No driver knows it.
};

Finding look_into(const Location& path) {
  const char* const* formats = has_extension(path, text_extensions) ? text_formats.data() : nullptr;
  const ReadSettings settings;
  if (const Dataset dataset = open_raster(path.text(), formats)) {
    GeoTransform transform{};
    const bool is_preview = has_extension(path, picture_extensions) &&
                            GDALGetGeoTransform(dataset.get(), transform.data()) != CE_None;
    const bool lists_corners =
        format_of(dataset.get()) == "XYZ" && size_of_dataset(dataset.get()) == Size{2, 2};
    return GDALGetRasterCount(dataset.get()) == 0 || is_preview || lists_corners ? Finding::other
                                                                                 : Finding::raster;
  }
  GDALDriverH driver = GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, formats, nullptr);
  if (driver == nullptr || has_extension(path, picture_extensions) ||
      GDALGetMetadataItem(driver, GDAL_DCAP_VECTOR, nullptr) != nullptr)
    return Finding::unreadable;
  return std::string_view(GDALGetDriverShortName(driver)) == "XYZ" ? Finding::numbers
                                                                   : Finding::raster;
}

/// A file's name with 0 for every run of digits, which the tiles of one delivery share.
std::string name_shape(const Location& path) {
  std::string shape;
  for (const char letter : path.unzipped().filename()) {
    if (!is_digit(letter) || !shape.ends_with('0')) shape += is_digit(letter) ? '0' : letter;
  }
  return shape;
}

/// Leaves out what is no raster, unless the pattern `asks_for` its very extension. What does not
/// open stays if it looks like those that do, so that it is reported and leaves no gap.
Paths rasters_among(Paths paths, const std::string& asks_for) {
  std::ranges::sort(paths, precedes_naturally, &Location::text);
  paths = with_archives_opened(paths);
  const auto is_raster = [](const Location& path) {
    return has_extension(path, raster_extensions);
  };
  const bool has_rasters = std::ranges::any_of(paths, is_raster);
  const auto finding_for = [&](const Location& path) {
    const std::string extension = path.unzipped().extension();
    if (is_raster(path) || (!asks_for.empty() && extension == asks_for)) return Finding::raster;
    if (has_extension(path, companion_extensions)) return Finding::other;
    if (has_extension(path, picture_extensions) && !has_rasters) return Finding::raster;
    return look_into(path);
  };
  std::map<Location, Finding> findings;
  std::set<std::string> shapes;
  std::set<std::string> extensions;
  for (const Location& path : paths) {
    findings[path] = finding_for(path);
    if (findings[path] != Finding::raster) continue;
    shapes.insert(name_shape(path));
    extensions.insert(path.unzipped().extension());
  }
  std::erase_if(paths, [&](const Location& path) {
    const Finding finding = findings[path];
    if (finding == Finding::numbers) return !extensions.contains(path.unzipped().extension());
    return finding == Finding::other || !shapes.contains(name_shape(path));
  });
  return paths;
}

/// Whether it is a folder with a raster or an archive at most `depth` levels down, to judge by
/// their extensions.
bool holds_rasters(const Location& path, int depth) {
  if (depth == 0 || has_extension(path, companion_extensions) || is_folder(path) != true)
    return false;
  try {
    return std::ranges::any_of(entries_of(path, "*"), [&](const Location& entry) {
      return has_extension(entry, raster_extensions) || has_extension(entry, archive_extensions) ||
             holds_rasters(entry, depth - 1);
    });
  } catch (const Error&) {
    return false;  // the job does not need to read it
  }
}

void warn_about_subfolders(const std::string& name, const Paths& entries, const Paths& members,
                           JobContext& context) {
  const std::set<Location> taken(members.begin(), members.end());
  std::vector<std::string> folders;
  for (const Location& entry : entries) {
    if (!taken.contains(entry) && holds_rasters(entry, 3)) folders.push_back(entry.text());
  }
  if (folders.empty()) return;
  std::ranges::sort(folders, precedes_naturally);
  constexpr std::size_t most_named = 8;
  if (const std::size_t count = folders.size(); count > most_named) {
    folders.resize(most_named);
    folders.push_back(fmt::format("and {} more", count - most_named));
  }
  context.warn(
      "{} leaves out the rasters in its subfolders ({}); if they belong, give a pattern with **, "
      "such as '{}'",
      name, join(folders), Location(folders[0]).parent_path() / "**" / "*.tif");
}

Paths listed_in(const Location& list) {
  const std::string text = read_text_file(list);
  Paths paths;
  for (std::string_view line : split_lines(text)) {
    line = trimmed(line);
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"'))
      line = line.substr(1, line.size() - 2);
    if (line.empty() || line.starts_with('#')) continue;
    const auto from_list = [&](const Location& name) {
      return name.is_relative() ? list.parent_path() / name : name;
    };
    // A list that was written on Windows may have its code page, and backslashes.
    const std::string as_on_windows = replaced(as_utf8(std::string(line)), "\\", "/");
    const bool is_from_windows = as_on_windows != line && os::file_id(from_list(as_on_windows));
    paths.push_back(from_list(is_from_windows ? as_on_windows : line));
  }
  return paths;
}

Paths paths_in_set(const std::string& name, JobContext& context) {
  // To ask a server whether a name is a folder would cost every job a request.
  const bool is_far = Location(name).is_remote() || Location(name).is_stream();
  if (is_far && !name.ends_with('/') && !has_wildcard(name) && !name.starts_with('@')) return {};
  start_gdal();
  const SettingsWithoutRetries settings;
  const GdalMessages ignored;
  const std::optional<bool> folder = is_far ? std::nullopt : is_folder(name);
  if (is_file_list(name)) {
    Paths paths = listed_in(name.substr(1));
    if (paths.empty()) fail(ErrorKind::input, "the list {} names no file", name.substr(1));
    return paths;
  }
  if (has_extension(name, " .zip ") && os::file_id(name) && !os::is_real_folder(name) &&
      !open_raster(name)) {
    Paths tiles = rasters_among({name}, "");
    std::erase_if(tiles,
                  [](const Location& tile) { return has_extension(tile, picture_extensions); });
    return tiles;
  }
  const bool is_pattern = !folder && has_wildcard(name);
  if ((!is_pattern && !folder.value_or(is_far)) || (!(is_far && is_pattern) && open_raster(name)))
    return {};
  const NoListing no_listing;
  const Location path = Location(name).as_virtual_file();
  const Paths entries = is_pattern ? matches_of(path) : entries_of(path, "*");
  Paths paths = rasters_among(entries, is_pattern ? path.extension() : "");
  if (!paths.empty() && name.find("**") == std::string::npos)
    warn_about_subfolders(name, entries, paths, context);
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

std::vector<std::string> list_set(const std::string& name, JobContext& context) {
  std::vector<std::string> files;
  for (const Location& path : paths_in_set(name, context)) files.push_back(path.text());
  return files;
}

bool is_file_list(const std::string& name) {
  std::error_code absent;
  // To Windows, "@a/../b" is "b" whether or not there is an "@a".
  return name.starts_with('@') &&
         !(fs::exists(Location(name), absent) && fs::exists(Location(name).pieces()[0], absent));
}

std::vector<std::string> output_stems(const std::vector<std::string>& files) {
  std::map<std::string, int> uses;
  for (const std::string& file : files) ++uses[Location(file).stem()];
  std::vector<std::string> stems;
  for (const Location file : files) {
    const std::size_t end = lower_case(file.text()).rfind(".zip/");
    const bool takes_archives = uses[file.stem()] > 1 && end != std::string::npos;
    stems.push_back(takes_archives ? Location(file.text().substr(0, end)).filename() : file.stem());
  }
  return stems;
}

}  // namespace rasterproc
