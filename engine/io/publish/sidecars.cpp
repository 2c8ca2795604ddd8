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

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

/// GDAL ignores case when it looks for a side-car.
bool equal_ignoring_case(const fs::path& a, const fs::path& b) {
  return lower_case(a.string()) == lower_case(b.string());
}

/// The first bytes of a file. The default is enough for the whole of any header file.
std::string start_of(const fs::path& file, std::size_t most_bytes = 1 << 16) {
  std::string text(most_bytes, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(text.data(), std::ssize(text));
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

bool have_same_contents(const fs::path& a, const fs::path& b) {
  const std::string first = start_of(a);
  const std::string second = start_of(b);
  return first == second || (a.extension() == ".prj" && is_same_crs({first}, {second}));
}

/// A side-car `file` that a raster or vector dataset in `format` reads.
struct SidecarUse {
  std::string format;
  fs::path file;
};

std::optional<SidecarUse> sidecar_use(const fs::path& dataset, const fs::path& name) {
  const GdalMessages ignored;
  const Dataset open(
      GDALOpenEx(dataset.c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  if (!open) return std::nullopt;
  for (const fs::path file : files_listed_by(open.get())) {
    if (equal_ignoring_case(file.filename(), name)) return SidecarUse{format_of(open.get()), file};
  }
  return std::nullopt;
}

/// Describes, for a message, what a GeoPackage holds besides the one raster of an earlier output.
std::optional<std::string> other_contents_of(const fs::path& database) {
  const GdalMessages ignored;
  constexpr std::array<const char*, 2> formats{"GPKG", nullptr};
  const Dataset open(GDALOpenEx(database.c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR, formats.data(),
                                nullptr, nullptr));
  if (!open) return std::nullopt;
  for (int i = 0; i < GDALDatasetGetLayerCount(open.get()); ++i) {
    const std::string name = OGR_L_GetName(GDALDatasetGetLayer(open.get(), i));
    // These two may accompany a lone raster: QGIS adds the first, and GDAL the second.
    if (name != "layer_styles" && name != "ogr_empty_table")
      return fmt::format("its layer '{}'", name);
  }
  if (GDALGetRasterCount(open.get()) == 0 && !listed_subdatasets(open.get()).empty())
    return "its several rasters";
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> private_sidecars_of(const fs::path& raster) {
  std::vector<fs::path> files;
  for (const char* suffix : {".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr"})
    files.emplace_back(raster.string() + suffix);
  // GDAL also finds overviews and statistics that are named by the stem, or in capitals.
  constexpr std::array kinds{".aux", ".rrd", ".ovr", ".msk", ".stx", ".sta"};
  for (const fs::path& file : files_of(raster)) {
    const bool is_beside = file.parent_path() == raster.parent_path() && file != raster;
    if (is_beside && std::ranges::count(kinds, lower_case(file.extension().string())) > 0)
      files.push_back(file);
  }
  std::erase_if(files, [](const fs::path& file) {
    std::error_code absent;
    return !fs::is_regular_file(file, absent);
  });
  return files;
}

void check_sidecar_is_unshared(const fs::path& made, const fs::path& output) {
  const fs::path name = made.filename();
  if (!equal_ignoring_case(name.stem(), output.stem())) return;
  std::error_code error;
  std::vector<fs::path> namesakes;
  for (const fs::path& file : fs::directory_iterator(fs::absolute(output).parent_path(), error)) {
    if (equal_ignoring_case(file.stem(), name.stem()) && fs::is_regular_file(file, error))
      namesakes.push_back(output.parent_path() / file.filename());
  }
  const auto is_in_the_way = [&](const fs::path& file) {
    return equal_ignoring_case(file.filename(), name) && !have_same_contents(made, file);
  };
  if (std::ranges::none_of(namesakes, is_in_the_way)) return;

  // The driver of a raw format opens any file beside its header. If the earlier output uses the
  // side-car, only a dataset of another format therefore counts as sharing it.
  const std::optional<SidecarUse> own = sidecar_use(output, name);
  std::ranges::sort(namesakes);
  for (const fs::path& other : namesakes) {
    if (is_in_the_way(other)) continue;
    const std::optional<SidecarUse> use = sidecar_use(other, name);
    if (use && !(own && own->format == use->format)) {
      fail(ErrorKind::output,
           "cannot write {}: its {} would take the place of {}, which is a part of {}; give the "
           "output a name that differs before the extension",
           output.string(), name.string(), use->file.string(), other.string());
    }
  }
}

bool is_same_prj(const fs::path& made, const fs::path& target) {
  return made.extension() == ".prj" && !start_of(target, 1).empty() &&
         have_same_contents(made, target);
}

bool is_database(const fs::path& file) {
  constexpr std::string_view mark = "SQLite format 3";
  return start_of(file, mark.size()) == mark;
}

void check_database_is_replaceable(const fs::path& output) {
  for (const char* suffix : {"-wal", "-journal"}) {
    const fs::path log = output.string() + suffix;
    if (start_of(log, 1).empty()) continue;
    fail(ErrorKind::output,
         "cannot write {}: the changes in {} would corrupt it; close the program that has it open, "
         "or if there is none, remove that file",
         output.string(), log.string());
  }
  if (const std::optional<std::string> contents = other_contents_of(output)) {
    fail(ErrorKind::output,
         "cannot write {}: an output replaces the whole file, and {} would be "
         "lost; write a new one, and append that with gdal_translate",
         output.string(), *contents);
  }
}

void remove_empty_logs(const fs::path& output) {
  std::error_code absent;
  for (const char* suffix : {"-wal", "-shm", "-journal"})
    fs::remove(output.string() + suffix, absent);
}

}  // namespace rasterproc
