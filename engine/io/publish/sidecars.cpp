#include "io/publish/sidecars.hpp"

#include <ogr_api.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/lookups.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

/// GDAL ignores case when it looks for a side-car.
bool equal_ignoring_case(const Location& a, const Location& b) {
  return lower_case(a.text()) == lower_case(b.text());
}

/// The first bytes of a file. The default is enough for the whole of any header file.
std::string start_of(const Location& file, std::size_t most_bytes = 1 << 16) {
  std::string text(most_bytes, '\0');
  std::ifstream stream(os::native_path(file), std::ios::binary);
  stream.read(text.data(), std::ssize(text));
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

bool have_same_contents(const Location& a, const Location& b) {
  const std::string first = start_of(a);
  const std::string second = start_of(b);
  return first == second || (a.extension() == ".prj" && is_same_crs({first}, {second}));
}

std::vector<Location> files_with_stem_of(const Location& raster) {
  std::error_code error;
  std::vector<Location> files;
  for (const Location& file : os::entries(raster.absolute().parent_path())) {
    if (equal_ignoring_case(file.stem(), raster.stem()) && fs::is_regular_file(file, error))
      files.push_back(raster.parent_path() / file.filename());
  }
  return files;
}

/// A side-car `file` that a raster or vector dataset in `format` reads.
struct SidecarUse {
  std::string format;
  Location file;
};

std::optional<SidecarUse> sidecar_use(const Location& dataset, const Location& name) {
  const GdalMessages ignored;
  const Dataset open(
      GDALOpenEx(dataset.c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  if (!open) return std::nullopt;
  for (const Location file : files_listed_by(open.get())) {
    if (equal_ignoring_case(file.filename(), name)) return SidecarUse{format_of(open.get()), file};
  }
  return std::nullopt;
}

/// Describes, for a message, what a GeoPackage holds that its successor lacks, besides the one
/// raster of an earlier output.
std::optional<std::string> contents_lost(const Location& database, const Location& successor) {
  const GdalMessages ignored;
  const auto open = [](const Location& file) {
    constexpr std::array<const char*, 2> formats{"GPKG", nullptr};
    return Dataset(GDALOpenEx(file.c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR, formats.data(),
                              nullptr, nullptr));
  };
  const Dataset before = open(database);
  const Dataset after = before ? open(successor) : nullptr;
  if (!before) return std::nullopt;
  for (int i = 0; i < GDALDatasetGetLayerCount(before.get()); ++i) {
    const std::string name = OGR_L_GetName(GDALDatasetGetLayer(before.get(), i));
    // These two may accompany a lone raster: QGIS adds the first, and GDAL the second.
    if (name != "layer_styles" && name != "ogr_empty_table" &&
        (!after || GDALDatasetGetLayerByName(after.get(), name.c_str()) == nullptr))
      return fmt::format("its layer '{}'", name);
  }
  if (!listed_subdatasets(before.get()).empty() &&
      (!after || listed_subdatasets(after.get()).empty()))
    return "its several rasters";
  return std::nullopt;
}

}  // namespace

std::vector<Location> private_sidecars_of(const Location& raster) {
  std::vector<Location> files;
  for (const char* suffix : {".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr"})
    files.emplace_back(raster.with_suffix(suffix));
  for (const char* index : {".qix", ".sbn", ".sbx"}) {
    if (lower_case(raster.extension()) == ".shp") files.push_back(raster.with_extension(index));
  }
  // GDAL also finds overviews and statistics that are named by the stem, or in capitals.
  constexpr std::array kinds{".aux", ".rrd", ".ovr", ".msk", ".stx", ".sta"};
  for (const Location& file : files_of(raster)) {
    const bool is_beside = file.parent_path() == raster.parent_path() && file != raster;
    if (is_beside && std::ranges::count(kinds, lower_case(file.extension())) > 0)
      files.push_back(file);
  }
  std::erase_if(files, [](const Location& file) {
    std::error_code absent;
    return !fs::is_regular_file(file, absent);
  });
  return files;
}

bool was_written_by_us(const Location& raster) {
  if (is_database(raster)) return false;  // to open it might replay its log, and it needs no .prj
  return start_of(raster.with_suffix(".aux.xml")).find(steps_key) != std::string::npos ||
         !metadata_item(raster, steps_key).value_or("").empty();
}

bool has_namesake(const Location& raster, const std::vector<Location>& parts) {
  return std::ranges::any_of(files_with_stem_of(raster), [&](const Location& file) {
    return std::ranges::count(parts, file.filename(), &Location::filename) == 0;
  });
}

void check_sidecar_is_unshared(const Location& made, const Location& output) {
  const Location name = made.filename();
  if (!equal_ignoring_case(name.stem(), output.stem())) return;
  std::vector<Location> namesakes = files_with_stem_of(output);
  const auto is_in_the_way = [&](const Location& file) {
    return equal_ignoring_case(file.filename(), name) && !have_same_contents(made, file);
  };
  if (std::ranges::none_of(namesakes, is_in_the_way)) return;

  // The driver of a raw format opens any file beside its header. If the earlier output uses the
  // side-car, only a dataset of another format therefore counts as sharing it.
  const std::optional<SidecarUse> own = sidecar_use(output, name);
  std::ranges::sort(namesakes);
  for (const Location& other : namesakes) {
    constexpr std::array sidecars{".prj", ".clr", ".stx"};
    if (is_in_the_way(other) || std::ranges::count(sidecars, lower_case(other.extension())) > 0)
      continue;
    const std::optional<SidecarUse> use = sidecar_use(other, name);
    if (use && !(own && own->format == use->format)) {
      fail(ErrorKind::output,
           "cannot write {}: its {} would take the place of {}, which is a part of {}; give the "
           "output a name that differs before the extension",
           output, name, use->file, other);
    }
  }
}

bool is_same_prj(const Location& made, const Location& target) {
  return made.extension() == ".prj" && !start_of(target, 1).empty() &&
         have_same_contents(made, target);
}

bool is_database(const Location& file) {
  constexpr std::string_view mark = "SQLite format 3";
  return start_of(file, mark.size()) == mark;
}

void check_database_is_closed(const Location& output) {
  for (const char* suffix : {"-wal", "-journal"}) {
    const Location log = output.with_suffix(suffix);
    if (start_of(log, 1).empty()) continue;
    fail(ErrorKind::output,
         "cannot write {}: the changes in {} would corrupt it; close the program that has it open, "
         "or if there is none, remove that file",
         output, log);
  }
}

void check_database_is_replaceable(const Location& output, const Location& successor) {
  check_database_is_closed(output);
  if (const std::optional<std::string> contents = contents_lost(output, successor)) {
    fail(ErrorKind::output,
         "cannot write {}: an output replaces the whole file, and {} would be "
         "lost; write a new one, and append that, as with gdal_translate",
         output, *contents);
  }
}

void remove_empty_logs(const Location& output) {
  std::error_code absent;
  for (const char* suffix : {"-wal", "-shm", "-journal"})
    fs::remove(output.with_suffix(suffix), absent);
}

}  // namespace rasterproc
