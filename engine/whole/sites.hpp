#pragma once

#include <map>

#include "io/vector/features.hpp"
#include "shapes/burning.hpp"
#include "whole/operation.hpp"

namespace rasterproc::operations {

/// The features that a parameter of an operation names, on its grid. Once it is made, any thread
/// may use it.
class Sites {
 public:
  /// A point on the raster.
  struct Spot {
    Position at;
    Point cell;
    std::size_t number;  ///< Its feature's place in the file, from 0.
    std::int64_t id;     ///< See Features::Placed.
  };

  /// Throws if a feature is not as `wanted`, and names it. If the `period` is not 0, the grid's
  /// columns repeat after that many.
  Sites(Features& features, Wanted wanted, const Grid& grid, std::int64_t period,
        const Location& folder, JobContext& context);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// In the file's order.
  [[nodiscard]] const std::vector<Spot>& spots() const { return spots_; }
  /// Names its feature for a message, as in "wells.csv, line 3".
  [[nodiscard]] std::string name_of(const Spot& spot) const;

  /// Visits the cells that each feature has among those, in the order of the features. A polygon
  /// has those whose centres it holds. It takes only Wanted::shapes.
  void for_each_cell(const Rect& cells,
                     const std::function<void(Point cell, std::size_t number)>& visit) const;

  /// By parameter, a length in metres for each feature.
  std::map<std::string, std::vector<double>> lengths;

 private:
  std::string path_;
  std::string noun_;
  std::vector<Spot> spots_;
  ShapeIndex shapes_;
};

/// The end of a message that one feature "is left out", if that many more are.
std::string and_others(std::int64_t count);

}  // namespace rasterproc::operations
