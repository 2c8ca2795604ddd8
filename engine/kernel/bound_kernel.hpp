#pragma once

#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/header/parameters.hpp"
#include "kernel/kernel_file.hpp"
#include "kernel/step_planes.hpp"
#include "kernel/tables/ramp.hpp"
#include "rasterproc/job.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// How many cells a `reals` holds, where it is a vector.
constexpr int most_lanes = 16;

/// The table that has a number for each of BoundKernel::measures.
constexpr const char* table_of_measures = "rp_measured";

/// What a kernel may need to know of the raster's place on the ground.
struct GroundInfo {
  Orientation orientation{};
  double unit_metres = 1;       ///< The unit of heights and cell sizes, in metres.
  bool varies_by_row = false;   ///< Whether the cell size does, as in geographic coordinates.
  bool is_true = false;         ///< Whether each cell has its own size on the ellipsoid.
  bool is_on_globe = false;     ///< Whether a CRS gives its cells a latitude.
  std::int64_t place_step = 1;  ///< See TileTable.
  double map_unit_metres = 1;   ///< The unit of the CRS, or a metre if that is geographic.
  bool has_transform = true;
  bool has_true_north = false;    ///< Whether each cell has its own north too.
  double size_factor = 1;         ///< What turns the job's cell sizes into `unit_metres`.
  double cell_square_metres = 1;  ///< Unless cells differ.
  double middle_latitude = NAN;   ///< Of the whole raster, in degrees, as is the next.
  double middle_longitude = NAN;

  [[nodiscard]] bool cells_differ() const { return varies_by_row || is_true; }
};

/// A length that is not the same number of cells everywhere: the most that it is along each axis.
struct UnevenLength {
  double metres = 0;
  double x = 0;
  double y = 0;
};

/// A kernel file bound to one step's arguments: they are checked, and the header is evaluated.
struct BoundKernel {
  struct Table {
    std::string name;
    std::string type;
    std::int64_t entries = 0;
    bool per_row = false;          ///< Whether it depends on cell sizes that vary by row.
    std::vector<double> values{};  ///< A parameter's values. The kernel's setup fills other tables.
  };
  struct Pass {
    std::string name;
    int layers = 0;               ///< 0 if the pass does not run.
    Halo margin{};                ///< How far round a result cell later passes read this one.
    std::int64_t block_side = 0;  ///< 0 unless it computes a block of cells at a time.
    std::int64_t scratch_words = 0;
    std::int64_t shared_words = 0;
  };

  /// Along one axis, a read more than `ring` cells outside the raster is redirected to a nearer
  /// cell with the same value: whole periods away, or the last of the ring if `period` is 0.
  struct Fold {
    std::int64_t length = 0;  ///< The raster's.
    std::int64_t ring = 0;
    std::int64_t period = 0;
  };

  /// The coarser levels of an input.
  struct Levels {
    std::string input;
    std::size_t operand = 0;    ///< Its place among the inputs, and then the outputs of uses.
    std::vector<Halo> halos{};  ///< From level 1, each in its level's cells. There may be none.
    bool are_peaks = false;     ///< Whether they hold the highest cells, and not the means.

    [[nodiscard]] std::string table() const {
      return (are_peaks ? "rp_peaks_" : "rp_levels_") + input;
    }
  };

  /// A kernel that this one uses.
  struct Use {
    std::size_t kernel = 0;  ///< Its place among the kernels that bind_all() returns.
    /// What it takes, by place among this kernel's inputs and then the outputs of earlier uses.
    std::vector<std::size_t> inputs{};
    std::vector<std::string> outputs{};  ///< This kernel's names for its chosen outputs.
  };

  /// A statistic of the whole raster that it is given at run time.
  struct Measure {
    std::string name;  ///< In the kernel's source. For an end of an interval, the interval's.
    Statistic statistic;
    std::size_t operand = 0;  ///< What it is of: see Levels.
    /// Or else the place of a kernel, which takes this one's inputs, whose result it is of.
    std::optional<std::size_t> kernel{};
    bool is_of_all_layers = false;  ///< Otherwise each run of the kernel has that of its own layer.
    std::optional<double> given{};  ///< For an end of an interval that needs no measuring.
  };

  std::shared_ptr<const KernelFile> file;
  GroundInfo ground;
  /// Every number that the header names: the parameters' (see numbers_of) and the `let` lines'.
  std::map<std::string, double> values;
  /// Every parameter as it was written, defaults included.
  std::map<std::string, std::string> texts;
  /// The parameters that are given and differ from their defaults, each in one spelling for all
  /// that mean the same. A table is spelt out, whatever file it has come from.
  std::map<std::string, Value> arguments;
  /// The outputs to write, by position in the header. An image is there once for each channel.
  std::vector<std::size_t> outputs;
  std::vector<KernelOutput> declared;          ///< All the file's outputs, given these arguments.
  std::vector<bool> is_missing_ok;             ///< For each input.
  std::vector<std::string> raster_parameters;  ///< Those whose cells follow the inputs.
  std::map<std::string, std::string> aliases;  ///< Those whose condition holds.
  std::vector<Use> uses;                       ///< Those whose condition holds.
  std::map<std::string, Ramp> ramps;
  /// The intervals with an end that is left to an input's cells. See tables_with().
  std::vector<std::string> measured_intervals;
  std::vector<Measure> measures;  ///< First come the two ends of each of those.
  int channels = 1;               ///< How many planes each image of a plain kernel holds.
  std::vector<Table> tables;
  std::vector<Pass> passes;  ///< The passes that come before `pixel`.
  std::vector<Levels> levels;
  bool knows_place = false;
  bool has_dates = false;  ///< Whether the times of a stack are years, and not its layers' numbers.
  Halo halo;
  Edge edge = Edge::nodata;
  bool has_own_edge = false;  ///< Whether its step has given the edge rule.
  /// If the kernel sees across the globe's seam, the columns in one turn. Otherwise 0.
  std::int64_t period = 0;
  std::array<std::optional<Fold>, 2> folds{};  ///< For x and y. See fold_halo().
  bool uses_ground = false;  ///< Whether its code asks about the ground, or it was given a length.
  bool resamples_by_nearest = false;
  bool takes_mode = false;
  std::optional<std::uint64_t> declared_private_bytes;

  /// Whether a missing cell of this input, or output of a use after those, gives a missing result.
  [[nodiscard]] bool needs(std::size_t input) const {
    return !file->plain && (input >= is_missing_ok.size() || !is_missing_ok[input]);
  }

  [[nodiscard]] bool is_operation() const { return file->info.is_operation; }
  /// Whether a result depends on cells in other columns.
  [[nodiscard]] bool looks_sideways() const { return halo.x > 0 || is_operation(); }

  [[nodiscard]] bool is_on_true_ground() const { return ground.is_true && uses_ground; }
  /// Whether its programs take the table of places.
  [[nodiscard]] bool takes_places() const { return knows_place || is_on_true_ground(); }
  /// Whether any of its distances is an UnevenLength.
  [[nodiscard]] bool has_uneven_length() const;

  /// What the header calls the inputs, the `raster_parameters`, and then the outputs of `uses`.
  [[nodiscard]] std::vector<std::string> operand_names() const;
  /// The place of a name or an alias among those. Nothing if these arguments give no such plane.
  [[nodiscard]] std::optional<std::size_t> place_of(const std::string& name) const;
  /// The layers of an input that is a stack. 0 for any other.
  [[nodiscard]] std::int64_t layers_of(std::size_t input) const;

  /// The tables, given a number for each of the `measures`, or none before those are known.
  [[nodiscard]] std::vector<Table> tables_with(std::span<const double> measured) const;

  /// Whether it is the same code with the same arguments, and so gives the same results.
  [[nodiscard]] bool computes_as(const BoundKernel& other) const;

  /// The part of a halo or a margin that must be held in memory, which is all but what is folded.
  [[nodiscard]] Halo held(Halo reach) const;
  /// What to lower for a smaller halo, as in "the parameter 'radius'".
  [[nodiscard]] std::string reach_parameter() const;
};

/// A formula's value, with the kernel's numbers.
double evaluate(const Formula& formula, const BoundKernel& bound);

/// The messages of those remarks whose test holds. "{name}" in one stands for that number.
std::vector<std::string> remarks_that_apply(const std::vector<Header::Remark>& remarks,
                                            const BoundKernel& bound);

/// Gives nothing for a length that is the same number of cells everywhere.
using UnevenFromMetres = std::function<std::optional<UnevenLength>(double metres)>;

/// Why a job's kernels should take the true ground, and how lengths are converted there.
struct TrueGround {
  bool is_asked_for = false;
  bool is_scale_out = false;
  bool is_north_out = false;
  CellsFromMetres cells{};
  UnevenFromMetres uneven{};
};

/// What a kernel is given besides its step's arguments.
struct Surroundings {
  GroundInfo ground{};
  CellsFromMetres cells{};
  std::vector<std::size_t> layers{};  ///< Of each input. It has one if it is not listed.
  UnevenFromMetres uneven = [](double) { return std::nullopt; };
  Size raster{1, 1};
  std::shared_ptr<const TableFiles> files = std::make_shared<TableFiles>();
  TrueGround true_ground{};
  std::vector<std::string> raster_parameters{};  ///< See BoundKernel.
  bool is_one_of_several = false;  ///< Whether the step is one of several variants_of() another.
};

/// Binds a step's kernel to its arguments. Adds the kernels that it uses to `kernels`, and then
/// itself, and returns its own place there.
std::size_t bind_all(const Step& step, const Surroundings& surroundings,
                     std::vector<BoundKernel>& kernels);

/// Spares a kernel in the pixel form the memory for a halo that is far larger than the raster.
/// Beyond the raster the cells only repeat, so the results do not change.
void fold_halo(BoundKernel& kernel, Size raster);

}  // namespace rasterproc
