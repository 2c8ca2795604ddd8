#pragma once

#include <functional>
#include <map>
#include "core/date_group.hpp"
#include "kernel/bound_kernel.hpp"
#include "kernel/expression/measure.hpp"
#include "plan/wiring.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// The statistics that have been taken, by value.
using MeasuredNumbers = std::map<std::size_t, std::vector<double>>;

/// What a job computes, as a plain value: which kernel takes which cells, and how far each reaches.
/// It knows nothing of files, windows or devices. Its parts refer to each other by index.
struct Graph {
  /// How a value is made of other values' cells, by a phase of its own.
  struct Derivation {
    enum class Kind {
      copy,        ///< The same cells in a store, as an operation on the whole raster takes them.
      statistics,  ///< Numbers of all the cells: of each value in turn, unless they are pooled.
      levels,      ///< The cells at coarser levels.
    };

    Kind kind = Kind::copy;
    std::vector<std::size_t> of;
    std::int64_t period = 0;    ///< See BoundKernel::period.
    std::vector<Halo> halos{};  ///< For levels: see TileTable.
    bool are_peaks = false;
    std::vector<Statistic> statistics{};
    bool is_pooled = false;

    bool operator==(const Derivation&) const = default;
  };

  /// How a file holds a value as scaled integers.
  struct Packing {
    PixelType type = PixelType::int16;
    std::optional<double> nodata{};
    double scale = 1;
    double offset = 0;
  };

  /// One band's worth of cells, which is an input of the job or an output of a node; or something
  /// that is derived from such values.
  struct Value {
    std::string name;
    Measure measure;
    std::vector<std::size_t> needed_inputs;  ///< Sources: where any is missing, so is the value.
    Legend legend{};                         ///< For a value that holds classes.
    ValueKind kind = ValueKind::quantity;
    bool is_picked = false;           ///< Whether an overview must not average it.
    std::optional<PixelType> type{};  ///< The type that holds it, unless it is scaled or real.
    std::optional<double> nodata{};   ///< What stands for a missing cell in that type.
    bool has_mask = false;            ///< Whether cells may be missing without a `nodata`.
    /// Whether it is Float32, or scaled from a type that fits in one. See Calculation.
    bool compares_as_float32 = false;
    bool is_truth = false;         ///< Whether it is 0 or 1, as the result of a comparison.
    std::string colour_meaning{};  ///< For a channel of a picture, as Band has it.
    std::string layer{};           ///< For one of several layers, what the input calls that layer.
    std::optional<Date> date{};
    bool hides_voids = false;  ///< For an input: see Band::on_void.
    bool is_stored = false;    ///< Whether an operation or a Loop makes it, beforehand.
    std::optional<Derivation> derivation{};
    std::optional<Packing> packing{};  ///< For an input, or a copy of one.

    /// Whether it has been breached or filled, so that any pit in it is a real sink.
    [[nodiscard]] bool is_conditioned() const {
      return is_stored && name.ends_with("_depressions");
    }
  };

  /// Where a kernel's measure is found.
  struct Measured {
    std::size_t of = 0;     ///< The value whose cells it is of, or the last of those.
    std::size_t value = 0;  ///< The statistics that have it.
    std::size_t band = 0;   ///< Places in their Derivation's `of` and `statistics`.
    std::size_t statistic = 0;
  };

  /// What the kernel that ends a chain takes. Output::values are its values for each layer in turn,
  /// and then any zones and weights.
  struct Consumption {
    std::vector<std::string> names{};    ///< Of its values.
    std::optional<std::size_t> zones{};  ///< Places among Output::values.
    std::optional<std::size_t> weights{};
    std::vector<std::size_t> results{};  ///< If it gives a raster, values that describe the bands.
    /// The values that it reads from stores, by the names in Header::traced.
    std::map<std::string, std::size_t> stores{};
    std::int64_t period = 0;  ///< Of those: see BoundKernel::period.
  };

  /// One run of a kernel. A step whose inputs have layers has a node for each layer.
  struct Node {
    std::size_t kernel = 0;
    /// Values: one for each of BoundKernel::operand_names(), which for a stack is its last layer.
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> outputs;  ///< Values, one for each of the kernel's chosen outputs.
    Halo margin{};                     ///< How far round a tile later nodes need the outputs.
    /// By input, the values of its layers.
    std::map<std::size_t, std::vector<std::size_t>> stacks{};
    std::vector<Measured> measured{};     ///< One for each of the kernel's measures.
    std::vector<std::size_t> levels{};    ///< Values, in the order of the kernel's tables.
    std::vector<std::size_t> operands{};  ///< For an operation, the values in stores that it takes.
  };

  /// What one chain writes.
  struct Output {
    std::vector<std::size_t> kernels{};  ///< All that it depends on, in order.
    std::vector<std::size_t> values{};   ///< One for each band.
    std::vector<std::size_t> steps{};    ///< The steps of the wiring that it depends on, in order.
    std::size_t layers = 1;  ///< The bands are the result's planes for each layer in turn.
    std::optional<Consumption> consumption{};
    std::vector<DateGroup> groups{};  ///< In a job with groups, that of each value.
    bool joins_groups = false;        ///< Whether it has the bands of every group in turn.
  };

  /// What the job gives for one group of dates.
  struct Group {
    DateGroup dates;
    std::vector<Output> outputs;
  };

  /// A step that is repeated too often for one sweep. Its first run is stored as the `state`. Each
  /// round then sweeps some more steps of that, and stores their result in its place.
  struct Loop {
    std::size_t kernel = 0;
    std::int64_t steps = 0;                ///< Those after the first.
    std::vector<std::size_t> state{};      ///< One value for each of the step's outputs.
    std::vector<std::size_t> constants{};  ///< The stored copies of its other inputs.
    /// What the state is after one step, after two, and so on up to the longest round.
    std::vector<std::vector<std::size_t>> after{};
    std::vector<std::size_t> results{};  ///< What it is at the end.
  };

  /// The layers of one of the wiring's readings.
  struct Input {
    std::string name;
    std::vector<Band> bands;
    bool pairs_by_date = false;         ///< Whether the layers are in the order of their dates.
    std::vector<std::size_t> groups{};  ///< That of each layer, unless they serve every group.
  };

  /// What a graph must know of the raster that it lies on.
  struct Site {
    Surroundings surroundings{};
    /// The columns in which the raster goes round the globe, or 0. Asked only if a kernel can tell.
    std::function<std::int64_t()> globe = [] { return 0; };
    /// The raster's size, if halos may be folded: see fold_halo.
    std::optional<Size> fold_within{};
    double crs_metres = 1;  ///< The unit of heights that the CRS implies.
    std::vector<DateGroup> groups{};
    bool joins_groups = false;  ///< Whether a raster has all groups, and not a file for each.
    /// The farthest that a repeated step may reach in all, to be one sweep and no Loop.
    std::int64_t most_unrolled_cells = 128;
  };

  /// Binds the steps' kernels, and makes their nodes. The first values are the `given` layers.
  /// Kernels that compute the same from the same values share one node.
  Graph(const Wiring& wiring, const std::vector<Input>& given, const Site& site);

  /// The same graph with those values as its only output, for a sweep that needs no more.
  [[nodiscard]] Graph giving(std::vector<std::size_t> wanted) const;
  [[nodiscard]] Graph with_outputs(std::vector<Output> wanted) const;

  /// The same graph for a sweep whose one tile is the whole raster. No step then computes a margin
  /// for the next, since what lies beyond the tile follows from the edge rule.
  [[nodiscard]] Graph as_one_tile() const;

  /// Whether an output is the four channels of a colour picture.
  [[nodiscard]] bool is_picture(const Output& output) const;

  [[nodiscard]] bool is_input(std::size_t value) const { return value < inputs; }

  /// Whether a sweep reads the value, rather than computing it.
  [[nodiscard]] bool is_source(std::size_t value) const {
    return is_input(value) || values[value].is_stored;
  }
  /// Whether a value is read from what single precision would round.
  [[nodiscard]] bool is_wide_source(std::size_t value) const;
  /// The metres in the unit of a value, if it holds heights.
  [[nodiscard]] double height_metres(std::size_t value) const;
  /// The place of the node whose output a value is.
  [[nodiscard]] std::size_t node_giving(std::size_t value) const;
  /// The outputs of that group, or else the graph's own.
  [[nodiscard]] const std::vector<Output>& outputs_of(std::optional<std::size_t> group) const {
    return group ? (*groups)[*group].outputs : outputs;
  }
  /// Those, and the outputs of every group.
  [[nodiscard]] std::vector<Output> all_outputs() const;
  /// The kernel that ends an output's chain with something other than its cells, or null.
  [[nodiscard]] const BoundKernel* ending_of(const Output& output) const {
    return output.consumption ? &kernels[output.kernels.back()] : nullptr;
  }
  /// The numbers for a node's measures, or none unless all are `known`.
  [[nodiscard]] std::vector<double> numbers_for(const Node& node,
                                                const MeasuredNumbers& known) const;
  /// Whether an output is made of sources alone, and so needs no device.
  [[nodiscard]] bool only_copies(const Output& output) const;
  [[nodiscard]] bool only_copies() const;

  /// The first operation on the whole raster, or else the kernel of the first loop, or null.
  [[nodiscard]] const BoundKernel* operation() const;

  /// The names of the kernels whose OpenCL the user has written.
  [[nodiscard]] std::vector<std::string> users_kernels() const;
  /// What the user can lower to shrink the halo, for a message.
  [[nodiscard]] std::string reach_parameter() const;

  double crs_metres;                   ///< See Site.
  std::size_t inputs = 0;              ///< How many of the first values are the job's inputs.
  std::optional<PixelType> wide_type;  ///< An input's type that single precision would round.
  bool takes_counts = false;           ///< Whether a kernel takes an operation's counts or labels.
  bool rounds_counts = false;          ///< Whether single precision may round such counts.
  std::optional<PixelType> wide_output;  ///< An output's type that single precision would round.
  std::vector<BoundKernel> kernels;
  std::vector<std::size_t> kernel_of_step;
  std::vector<Value> values;
  std::vector<Node> nodes;  ///< Each comes after those whose outputs it takes.
  /// With groups, an output that does not join them is the first group's.
  std::vector<Output> outputs;
  std::shared_ptr<std::vector<Group>> groups = std::make_shared<std::vector<Group>>();
  std::vector<Loop> loops;
  bool is_one_tile = false;
  std::vector<std::size_t> sources;  ///< The values that a sweep reads, one for each input plane.
  Halo halo;                         ///< How far round a tile the inputs are read.
  Halo reach;  ///< How far round a window its result depends on the inputs, through levels too.
  /// What earlier phases must have made for a sweep of the outputs: stored sources, statistics and
  /// levels, in rising order. Those of a job's own graph are for all its groups. Levels are read
  /// within `halo`.
  std::vector<std::size_t> needs;
  /// If the halo at one side of the raster is read from the other, the columns in which the raster
  /// goes round the globe. Otherwise 0.
  std::int64_t period = 0;
};

}  // namespace rasterproc
