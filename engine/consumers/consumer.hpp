// The kernels that end a chain with a table or features.
#pragma once

#include "consumers/row_queue.hpp"
#include "io/scratch/store.hpp"
#include "io/vector/features.hpp"
#include "plan/graph.hpp"
#include "raster/ground_metric.hpp"
#include "reduce/reducer.hpp"
#include "shapes/cutline.hpp"

#include <set>

namespace rasterproc {

/// What a consumer is told of its job. All that it refers to outlives the consumer.
struct ConsumerSetup {
  const Graph& graph;
  const Graph::Output& output;
  const Grid& grid;
  Rect window;
  const Cutline* cutline;  ///< It may be null. The cells that are swept heed it already.
  GroundMetric metric;
  const NamedFeatures& tables;
  Location folder;                    ///< For temporary files.
  std::uint64_t allowance_bytes = 0;  ///< What it may hold while it is swept.
  bool is_only_outlined = false;  ///< Whether no cell will come, so that no feature need be read.

  [[nodiscard]] const Graph::Consumption& taken() const { return output.consumption.value(); }
  [[nodiscard]] const BoundKernel& kernel() const { return graph.kernels[output.kernels.back()]; }
  /// One of the values that it is given for each layer.
  [[nodiscard]] const Graph::Value& value(std::size_t plane, std::size_t layer = 0) const {
    return graph.values[output.values[layer * taken().names.size() + plane]];
  }
};

/// One run of a consumer over some cells.
struct ConsumerRun {
  Raster raster;  ///< As the cells come: see raster_to_reduce().
  Point corner;   ///< Of that raster on the job's grid.
  JobContext& context;
  /// Where the rows go. Null if it is only to tell its Reducer::measurement().
  RowQueue* rows = nullptr;
  bool is_in_parts = false;  ///< Whether it takes or tells measurements.
  /// One of Graph::Consumption::stores. They are complete before the first cell comes.
  std::function<const Store&(const std::string& name)> store{};
};

/// A kernel that ends a chain, with its arguments checked and its features indexed. It never
/// changes, so it may be started any number of times.
class Consumer {
 public:
  explicit Consumer(ConsumerSetup setup) : setup(std::move(setup)) {}
  virtual ~Consumer() = default;

  /// What it is started with writes all its rows by the end of its last Destination::next_pass().
  [[nodiscard]] virtual std::unique_ptr<Destination> start(ConsumerRun run) const = 0;
  /// Whether what it is started with is a Reducer.
  [[nodiscard]] virtual bool works_in_parts() const { return false; }
  /// Whether it may need any of those cells.
  [[nodiscard]] virtual bool may_need(const Rect& /*cells*/) const { return true; }
  /// The memory that it holds besides its allowance.
  [[nodiscard]] virtual std::uint64_t index_bytes() const { return 0; }

  [[nodiscard]] const TableLayout& layout() const { return layout_; }
  /// The same with a column for each row's group of dates, which lies at group_column().
  [[nodiscard]] TableLayout layout_with_groups() const;
  [[nodiscard]] std::size_t group_column() const { return group_column_; }
  /// The features whose rows it adds to, or null.
  [[nodiscard]] const Features* features() const { return features_.get(); }

  const ConsumerSetup setup;

 protected:
  /// Opens the features that a parameter names.
  Features& open_features(const std::string& parameter);
  /// Begins the layout with their columns and shapes. Call it once they have been placed.
  void keep_attributes();
  /// The same with shapes of its own, on the job's map.
  void keep_attributes_with(ShapeType shapes);
  /// A name that is taken, in any letter case, gets the kernel's before it.
  void add_column(std::string name, ColumnType type);
  /// The name of a column for one of several values, as in "a_mean".
  [[nodiscard]] std::string column_for(std::size_t plane, const std::string& name) const;
  /// Adds the columns that tell layers apart, if there are several.
  void add_layer_columns();
  void add_layer_fields(std::size_t layer, std::vector<FieldValue>& fields) const;
  /// Adds a column for a cell's value, and for its class's name if there are names.
  void add_value_columns(std::size_t plane, ColumnType type);
  void add_value_fields(std::size_t plane, std::size_t layer, double value, ColumnType type,
                        std::vector<FieldValue>& fields) const;
  /// Throws unless it is given just one value of one layer.
  void refuse_several_values() const;

  TableLayout layout_;

 private:
  [[nodiscard]] std::string free_name(std::string name) const;

  std::unique_ptr<Features> features_;
  std::size_t group_column_ = 0;  ///< It follows the features' own.
  bool has_dates_ = false;
  std::set<std::size_t> labelled_planes_;
};

/// Integer for what can only be whole, and otherwise real.
ColumnType column_type_of(const Graph::Value& value);

/// NaN is missing.
FieldValue number_field(double number, ColumnType type = ColumnType::real);

/// The number to 14 digits, so that three times 0.1 is 0.3.
double without_rounding_noise(double number);

/// Throws if the arguments or the features do not suit the kernel.
std::unique_ptr<const Consumer> open_consumer(ConsumerSetup setup, JobContext& context);

}  // namespace rasterproc
