// Rasters and polygons that share a place on the map. Positions count the 1 m cells of the default
// RasterOptions, from their top left corner.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "shapes/cutline.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {

/// The geotransform of a raster whose corner is at that position.
GeoTransform corner_at(double x, double y, double cell_metres = 1);
GeoTransform geotransform_of(const std::string& path);

/// Writes a part of `ground` in its place, and makes the file's folder.
std::string write_piece(const std::string& path, const Cells& ground, const Rect& piece,
                        RasterOptions options = {});
/// Writes `ground` to "t0.tif", "t1.tif" and so on in a folder, row by row.
Names write_tiles(const std::string& folder, const Cells& ground, Size tile,
                  const RasterOptions& options = {});

/// `below`, with the valid cells of a part of `above` on top.
Cells overlaid(const Cells& below, const Cells& above, const Rect& piece);
Cells all_missing(Size size);

/// Adds a layer to a file of vectors, with the polygons transformed to that CRS.
std::string write_polygons(const std::string& path, const std::vector<Polygon>& polygons,
                           const std::string& crs = "EPSG:32632",
                           const std::string& layer = "parcels");
/// `ground`, missing where a cell's centre is in none of the polygons.
Cells within_polygons(const Cells& ground, const std::vector<Polygon>& polygons);

/// Options of a job, by their names on the command line.
using JobOptions = std::map<std::string, std::string>;
/// A job that writes the values of `input` to "out.tif".
Job copying_job(const std::string& input, const JobOptions& options = {});
Job slope_job(const std::string& input, const JobOptions& options = {});

}  // namespace rasterproc::test
