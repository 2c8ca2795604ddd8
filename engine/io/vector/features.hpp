// The features that a job takes: as an input, a cutline, zones or points.
#pragma once

#include <functional>
#include <mutex>

#include "core/job_context.hpp"
#include "io/vector/feature_name.hpp"
#include "io/vector/table_rows.hpp"
#include "rasterproc/job.hpp"
#include "shapes/shape.hpp"

namespace rasterproc {

class Layer;

/// How features are put on a grid.
struct Placing {
  /// Whether a polygon that crosses itself or overlaps another part is made valid, as areas need.
  bool mends = false;
  /// Whether a line is kept wherever it lies, and only once on a global grid.
  bool keeps_lines_whole = false;
  /// Whether edges from another CRS get 256 points along their polygon, however short they are, and
  /// arcs a point every 4 degrees. Stored journals depend on that for a cutline.
  bool is_cutline = false;
};

/// A layer of a vector file, a table of points, a table in memory or one point. It is read anew
/// whenever it is asked for, so it holds no feature.
class Features {
 public:
  /// Opens it. Of a file's several layers it takes the one with shapes of `least_dimension` or
  /// more. The `tables` must outlive it.
  Features(const std::string& name, const NamedFeatures& tables, int least_dimension = 0);
  ~Features();

  [[nodiscard]] const FeatureName& name() const { return name_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  /// Its CRS is empty if it is the job's. After place(), its type suits all its shapes.
  [[nodiscard]] const TableLayout& layout() const;

  /// The box round all the shapes, in their own CRS, and whether all are polygons.
  struct Extent {
    std::optional<BoundingBox> box;
    bool is_of_polygons = true;
  };
  [[nodiscard]] Extent extent() const;

  struct Placed {
    std::size_t number;  ///< Its place in the file, from 0.
    Shape shape;
    int dimension;    ///< Of its geometry, near the grid or not, or -1 if it has none.
    double field;     ///< The value of the name's `field`, or NaN.
    std::int64_t id;  ///< By which a message names it.
  };
  /// What comes before a feature's id in a message, as in "wells.csv, row".
  [[nodiscard]] std::string noun() const;
  /// Visits each feature in the grid's columns and rows. An error from `visit` names the feature.
  void place(const Grid& grid, Placing placing, JobContext& context,
             const std::function<void(const Placed&)>& visit);

  /// Visits each feature's attributes and, if it is asked for, its own shape. `visit` may change
  /// the row.
  void for_each_row(bool with_shapes,
                    const std::function<void(std::size_t, TableRow&)>& visit) const;

 private:
  [[nodiscard]] std::optional<std::size_t> chosen_column() const;

  FeatureName name_;
  std::vector<std::string> files_;
  std::unique_ptr<Layer> layer_;
  mutable std::mutex mutex_;
};

/// Whether a name that may also be a raster's is one of features. A file that holds both is.
bool names_features(const std::string& name, const NamedFeatures& tables);

/// The same, as far as that can be told without opening a file.
bool plainly_names_features(const std::string& name, const NamedFeatures& tables);

}  // namespace rasterproc
