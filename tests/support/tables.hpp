// Jobs that take features, and give tables.
#pragma once

#include "shapes/shape.hpp"
#include "support/dice.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {

/// A polygon that does not cross itself, near a raster of that size. It may have a hole, and its
/// vertices are often on the sides, the corners or the centres of cells.
Polygon random_polygon(Dice& dice, Size raster);

/// The share of a cell that a polygon covers, by clipping it.
double covered_share(const Polygon& polygon, std::int64_t x, std::int64_t y);

/// Well-known text on the map of RasterOptions' default grid, from columns and rows.
std::string text_of(const Polygon& polygon);
std::string line_text_of(const Path& line);

/// Features with those shapes, and a column `id` that counts from 1.
std::shared_ptr<FeatureTable> features_of(const Names& well_known_texts,
                                          const std::string& crs = {});

/// Writes GeoJSON in the default grid's CRS, and returns its path.
std::string write_features(const std::string& path, const Names& well_known_texts);

/// A column's numbers, with NaN for what is missing. Fails the test if there is no such column.
std::vector<double> numbers_in(const FeatureTable& table, const std::string& column);
Names column_names(const FeatureTable& table);

/// A shape's vertices in the default grid's columns and rows: each path of each part.
std::vector<Polygon> paths_in(const std::string& wkb);
bool is_valid_shape(const std::string& wkb);

/// Succeeds if the two have the same bits in every row.
testing::AssertionResult same_rows(const FeatureTable& got, const FeatureTable& wanted);

/// What `ogrinfo -al` would say of a file's layers, without the shapes.
std::string layers_in(const std::string& path);

class TableTest : public JobTest {
 protected:
  static Step step(const std::string& kernel, const std::map<std::string, Value>& parameters = {}) {
    return {Kernel::find(kernel), parameters};
  }

  /// Runs the job into memory, and keeps its report.
  FeatureTable table_of(Job job);
  /// The same, and expects two random tilings to give the same bits.
  FeatureTable table_in_tilings(Job job, Dice& dice);
};

}  // namespace rasterproc::test
