// Which files on the disk a raster is made of.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/location.hpp"
#include "os/files.hpp"

namespace rasterproc {

/// The files that are read for a raster: itself, its side-cars, an archive or container round it,
/// and all of those for each part of a mosaic. They are listed once, when first asked for.
class DatasetFiles {
 public:
  /// Reduces an .aux.xml to text that changes only if what it says about the cells changes.
  using AuxSummary = std::string (*)(const Location&);

  /// `names` are what GDAL opens: one, or those that an open dataset reports.
  /// If they `are_parts` of a mosaic or a stack, their side-cars are guessed rather than asked for.
  explicit DatasetFiles(std::vector<std::string> names = {}, bool are_parts = false)
      : names_(std::move(names)), are_parts_(are_parts) {}

  /// Whether `file` is one of the files, under any name, or is a folder that holds one.
  [[nodiscard]] bool contains(const Location& file) const;

  /// Text that changes if any of the files does. Among virtual files only the raster's own counts,
  /// and overviews beside the raster count only if `reads_overviews`.
  [[nodiscard]] std::string change_stamp(bool reads_overviews, AuxSummary summary) const;

 private:
  struct Listing {
    void add(const std::string& name, const Location& folder, bool is_part);
    bool has_foreign_sidecars(const Location& part);

    std::vector<Location> files;
    std::set<Location> seen;
    std::map<Location, bool> foreign_by_extension;
    /// Rasters whose side-cars are not listed yet, since a mosaic may have thousands.
    /// They are keyed by their stems, in lower case.
    std::multimap<std::string, Location> unopened;
    std::vector<Location> sidecars;  ///< Of the rasters that contains() has opened.
    std::set<os::FileId> ids;        ///< Of `files` and `sidecars`; contains() fills it.
    std::vector<Location> stores;    ///< Those of `files` that are Zarr's folders.
    bool is_complete = false;
    std::mutex mutex;
  };
  [[nodiscard]] Listing& listing() const;

  std::vector<std::string> names_;
  bool are_parts_;
  std::shared_ptr<Listing> listing_ = std::make_shared<Listing>();
};

/// The nodata values, scales, units and georeferencing in an .aux.xml, without the statistics that
/// a viewer adds to it unasked.
std::string settings_in_aux(const Location& path);

/// The existing files inside a name such as NETCDF:"a.nc":z, /vsizip/a.zip/b.tif or
/// /vsisubfile/0,a.tif. A relative name starts from `folder`.
std::vector<Location> files_in_name(const std::string& name, const Location& folder);

/// The files that GDAL reports for a raster file: itself, and its side-cars.
std::vector<Location> files_of(const Location& raster, bool is_one_of_many = false);

bool is_same_file(const Location& a, const Location& b);

}  // namespace rasterproc
