// What a package that brings its own GDAL and PROJ tells them when it is loaded.
#pragma once

#include <cpl_conv.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include "io/gdal/string_list.hpp"
#include "os/system.hpp"

namespace rasterproc::bundle {

/// The name of a type lies in GDAL's library, wherever the address of a function may lead.
inline Location folder_of_gdal() { return os::folder_holding(GDALGetDataTypeName(GDT_Byte)); }

/// The environment may name data and plugins for another copy of GDAL, which these must not read.
/// The user's folders for PROJ come second, since they may hold grids.
inline void find_data(const Location& bundle) {
  CPLSetConfigOption("GDAL_DATA", (bundle / "share/gdal").c_str());
  CPLSetConfigOption("GDAL_DRIVER_PATH", (bundle / "lib/gdalplugins").c_str());
  std::vector<std::string> folders{(bundle / "share/proj").text()};
  for (const Location& folder : os::folders_in_variable("PROJ_DATA")) {
    if (!folder.empty()) folders.push_back(folder.text());
  }
  OSRSetPROJSearchPaths(StringList(folders).get());
}

}  // namespace rasterproc::bundle
