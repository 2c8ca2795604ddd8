#include "io/gdal/dataset_files.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/mosaic.hpp"
#include "os/folders.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

/// Whether `inner` is `outer` or lies below it, once links are followed.
bool lies_in(const Location& inner, const Location& outer) {
  if (!os::file_id(inner)) return false;
  for (Location at = inner.resolved(); at != at.parent_path(); at = at.parent_path()) {
    if (is_same_file(at, outer)) return true;
  }
  return false;
}

constexpr std::string_view separators = ":,\"{}?/\\";

/// Whether a path may follow `before` in a dataset's name: after a separator or a /vsi prefix.
bool may_start_a_path(std::string_view before) {
  if (before.empty() || separators.find(before.back()) == std::string_view::npos) return false;
  if (before.back() != '/') return before.back() != '\\';
  before.remove_suffix(1);
  return before.substr(before.rfind('/') + 1).starts_with("vsi");
}

/// Adds the change stamps of all files in a folder, or of one file and its usual side-cars. Those
/// are guessed, since GDAL lists them only by opening the file.
void add_stamps(const Location& path, bool reads_overviews, DatasetFiles::AuxSummary summary,
                std::set<std::string>& stamps) {
  const auto add = [&](const Location& file) {
    const bool is_auxiliary = file.text().ends_with(".aux.xml");
    const std::string stamp = is_auxiliary ? summary(file) : os::change_stamp(file);
    std::error_code absent;
    const bool is_unread = file.extension() == ".stx" ||
                           (file.extension() == ".ovr" && !reads_overviews) ||
                           (file.text().ends_with("-wal") && fs::is_empty(file, absent));
    // The path is included because files from one archive may agree in size and times.
    if (!stamp.empty() && !is_unread) stamps.insert(file.resolved().text() + " " + stamp);
  };
  if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
    for (const Location& entry : os::entries_below(path)) {
      if (fs::is_regular_file(entry, unreadable)) add(entry);
    }
    return;
  }
  for (const char* suffix : {"", ".aux.xml", ".msk", ".hdr", ".ovr", "-wal"})
    add(path.with_suffix(suffix));
  if (path.extension() != ".tif") add(path.with_extension(".hdr"));
}

}  // namespace

std::vector<Location> files_in_name(const std::string& name, const Location& folder) {
  // Every driver has a syntax of its own, so this tries each piece between likely separators.
  std::error_code unknown;
  if (fs::exists(folder / name, unknown)) return {folder / name};
  std::vector<Location> files;
  for (std::size_t start = 0; start < name.size(); ++start) {
    if (!may_start_a_path(std::string_view(name).substr(0, start))) continue;
    for (std::size_t end = start + 1; end <= name.size(); ++end) {
      if (end < name.size() && separators.find(name[end]) == std::string::npos) continue;
      const Location piece = folder / name.substr(start, end - start);
      if (fs::is_regular_file(piece, unknown) ||
          (lower_case(piece.extension()) == ".zarr" && fs::exists(piece, unknown)))
        files.push_back(piece);
    }
  }
  return files;
}

bool is_same_file(const Location& a, const Location& b) {
  const std::optional<os::FileId> id = os::file_id(a);
  return id && id == os::file_id(b);
}

/// Lists the files of the raster `name`, which starts from `folder` if it is relative.
void DatasetFiles::Listing::add(const std::string& name, const Location& folder, bool is_part) {
  if (!seen.insert(folder / name).second) return;
  const std::vector<Location> own = files_in_name(name, folder);
  files.insert(files.end(), own.begin(), own.end());
  if (own.empty() && (is_part || Location(name).is_remote())) return;

  constexpr std::array<const char*, 2> only_mosaics{"VRT", nullptr};
  const bool asks_driver = !is_part || has_foreign_sidecars(own[0]);
  const std::string path = own.size() == 1 && own[0] == folder / name ? own[0].text() : name;
  const Dataset dataset = open_raster(path, asks_driver ? nullptr : only_mosaics.data());
  if (dataset && format_of(dataset.get()) != "VRT") {
    for (const std::string& listed : files_listed_by(dataset.get())) add(listed, {}, true);
    return;
  }
  // To list a mosaic's files, GDAL may ask a server about each part. So the XML is read instead.
  if (!own.empty()) unopened.emplace(lower_case(own[0].stem()), own[0]);
  if (!dataset) return;
  for (const NamedSource& source : Mosaic(dataset.get(), path).sources())
    add(source.name, source.folder, true);
}

/// Whether parts with this extension have side-cars that add_stamps would not guess. Only the first
/// such part is opened.
bool DatasetFiles::Listing::has_foreign_sidecars(const Location& part) {
  if (part.extension() == ".tif" || part.extension() == ".vrt") return false;
  const auto [found, is_first] = foreign_by_extension.try_emplace(part.extension());
  if (!is_first) return found->second;
  return found->second = std::ranges::any_of(files_of(part), [&](const Location& file) {
           return !file.text().starts_with(part.text()) && file.extension() != ".hdr";
         });
}

DatasetFiles::Listing& DatasetFiles::listing() const {
  const std::scoped_lock lock(listing_->mutex);
  if (std::exchange(listing_->is_complete, true)) return *listing_;
  const GdalMessages ignored;
  const NoListing no_listing(are_parts_);
  for (const std::string& name : names_) listing_->add(name, {}, are_parts_);
  std::ranges::copy_if(
      listing_->files, std::back_inserter(listing_->stores),
      [](const Location& path) { return lower_case(path.extension()) == ".zarr"; });
  return *listing_;
}

bool DatasetFiles::contains(const Location& file) const {
  if (file.is_remote()) return std::ranges::count(names_, file.text()) > 0;
  if (std::error_code unknown; !fs::exists(file, unknown)) return false;
  Listing& listed = listing();
  const std::scoped_lock lock(listed.mutex);
  const auto note = [&](const Location& path) {
    if (const std::optional<os::FileId> id = os::file_id(path)) listed.ids.insert(*id);
  };
  if (listed.ids.empty()) std::ranges::for_each(listed.files, note);
  // A side-car's name begins with its raster's stem, so few of the rasters need to be opened.
  for (std::string stem = lower_case(file.filename()); !stem.empty(); stem.pop_back()) {
    while (const auto raster = listed.unopened.extract(stem)) {
      for (const Location& sidecar : files_of(raster.mapped(), are_parts_))
        note(listed.sidecars.emplace_back(sidecar));
    }
  }
  if (std::ranges::any_of(listed.stores,
                          [&](const Location& store) { return lies_in(file, store); }))
    return true;
  const auto is_within = [&](const Location& path) { return lies_in(path, file); };
  if (std::error_code unknown; fs::is_directory(file, unknown))
    return std::ranges::any_of(listed.files, is_within) ||
           std::ranges::any_of(listed.sidecars, is_within);
  const std::optional<os::FileId> id = os::file_id(file);
  return id && listed.ids.contains(*id);
}

std::string DatasetFiles::change_stamp(bool reads_overviews, AuxSummary summary) const {
  const Location name = names_.at(0);
  if (name.is_stream())
    return fmt::format("{}", std::random_device()());  // standard input never repeats
  const GdalMessages ignored;
  std::set<std::string> stamps;
  for (const Location& path : listing().files) {
    // A VRT reads the overviews of a part that it shrinks.
    add_stamps(path, reads_overviews || (path != name && path != name.with_suffix(".ovr")), summary,
               stamps);
  }
  if (std::error_code unknown; !fs::exists(name, unknown))
    stamps.insert(name.text());  // the name may select a subdataset
  if (VSIStatBufL status{}; name.is_virtual_file() && VSIStatL(name.c_str(), &status) == 0)
    stamps.insert(fmt::format("{} {}", status.st_size, status.st_mtime));
  return join({stamps.begin(), stamps.end()}, "\n");
}

std::string settings_in_aux(const Location& path) {
  constexpr std::array<std::string_view, 7> wanted{
      "NoDataValue", "Scale", "Offset", "UnitType", "SRS", "GeoTransform", "ColorInterp"};
  if (std::error_code absent; !fs::exists(path, absent)) return {};
  std::string settings;
  std::string band;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  for_each_element(tree.get(), [&](const CPLXMLNode* node, std::string_view tag) {
    if (tag == "PAMRasterBand") band = CPLGetXMLValue(node, "band", "");
    if (std::ranges::count(wanted, tag) > 0)
      settings += fmt::format("{}{}={};", tag, band, CPLGetXMLValue(node, nullptr, ""));
  });
  return settings;
}

std::vector<Location> files_of(const Location& raster, bool is_one_of_many) {
  const GdalMessages ignored;
  const NoListing no_listing(is_one_of_many);
  const Dataset dataset = open_raster(raster.text());
  const std::vector<std::string> names =
      dataset ? files_listed_by(dataset.get()) : std::vector<std::string>();
  return {names.begin(), names.end()};
}

}  // namespace rasterproc
