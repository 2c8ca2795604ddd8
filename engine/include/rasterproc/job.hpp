// A Job says what to compute: its inputs, chains of kernels, outputs and limits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rasterproc/export.h"
#include "rasterproc/feature_table.hpp"
#include "rasterproc/geometry.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/raster.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// One band for a kernel to read. Bands of the same file are decoded together.
///
/// An Input or an Output only borrows memory, a dataset or an object, which must outlive the job.
struct RASTERPROC_API Input {
  /// As a `band`: the steps run on every band but alpha, and write a band for each.
  static constexpr int all_bands = -1;

  /// A string is a path, anything else that GDAL opens, a job file, or a set of files: a folder, a
  /// pattern such as "tiles/*.tif", or "@list.txt". A set is a mosaic; in a chain with a kernel
  /// that takes a stack, it has a layer for each file. It may also name features, as in
  /// "roads.gpkg|where=lanes > 2", which are burnt into the job's grid.
  std::variant<std::string, GdalDataset, Array, Source*> from;
  int band = 1;
  std::optional<NoData> nodata{};  ///< Missing instead of the declared value; NaN for none.
  std::vector<std::string> open_options{};  ///< Passed to GDAL, as "KEY=VALUE".
  bool band_is_chosen = false;  ///< Whether a `band` of 1 is meant, and not just the default.
  /// The name by which an expression, a kernel's input or Step::from may take this input.
  std::string known_as{};
  /// How it is brought to the job's grid. By default, bilinear for measured values, else nearest.
  std::optional<Resampling> resampling{};
  std::string shown_as{};  ///< What messages call it, if it has no path.
  std::string crs{};       ///< For a raster's path: the CRS that it is in, whatever it declares.

  /// The input's path or, if it has none, what messages call it.
  [[nodiscard]] std::string name() const;
};

/// A parameter's value. Text is read as on the command line, so a distance may be "50m".
using Value = std::variant<bool, std::int64_t, double, std::string>;

/// A kernel, and how to run it.
struct Step {
  Kernel kernel;
  std::map<std::string, Value> parameters{};
  std::vector<std::string> outputs{};  ///< One band each; by default, the kernel's first output.
  std::optional<Edge> edge{};          ///< Overrides the kernel's own edge rule.
  std::optional<Halo> halo{};          ///< Required for a kernel that has no header.
  /// How many bands each image of a plain kernel holds: 1, 3 or 4. If the job has one Input for
  /// each image, the bands are that Input's and those that follow it.
  std::optional<int> channels{};
  /// Names the result for later steps of any chain, and makes the next step start from the inputs.
  std::string known_as{};
  /// The step's inputs, as names of inputs and of earlier steps. "NAME.OUTPUT" is one of the
  /// outputs of a step's kernel.
  std::vector<std::string> from{};
  /// How often the step runs. Each time its kernel's outputs become its first inputs.
  std::optional<int> repeat{};
};

/// The zoom levels of web tiles, both included.
struct Zooms {
  int least = 0;
  int most = 0;
};

/// Where a chain's result goes. A failed job leaves no partial file, but may have written part of
/// any other kind of output.
struct RASTERPROC_API Output {
  /// A string is a path, perhaps in object storage. If the first input is a set of files, "{name}"
  /// in it makes an output for each. One that ends in ".rasterproc" gets the job, not its cells.
  /// One that ends in ".pmtiles" or ".mbtiles", or has "{z}", "{x}" and "{y}", gets web tiles.
  ///
  /// Views (one for each band) and a dataset must have the size of the job's
  /// window, and fix the type. Missing floats are NaN unless a file or dataset declares otherwise.
  ///
  /// A chain that ends in a table or features takes a path, "-" for CSV on standard output, or a
  /// FeatureTable, which is replaced once the result is whole.
  std::variant<std::string, GdalDataset, View, std::vector<View>, Sink*, FeatureTable*> to;
  std::string format{};                         ///< A GDAL driver; by default, from the extension.
  std::vector<std::string> creation_options{};  ///< Passed to GDAL, as "KEY=VALUE".
  std::optional<PixelType> type{};              ///< By default, the kernel's.
  std::optional<NoData> nodata{};               ///< By default, the kernel's if the type holds it.
  /// Marks missing cells with a mask instead of a nodata value. For views and a Sink the mask is
  /// one more band, of uint8: 0 where any other band is missing, and 255 elsewhere.
  bool mask = false;
  bool overwrite = false;
  bool compress = false;  ///< ZSTD level 1 with the predictor that suits the type.
  /// A PNG file to make as well: a small view of a colour picture, or else of the first band.
  std::string preview{};
  bool sync = false;   ///< Flushes even a new file to disk before it gets its name.
  bool stats = false;  ///< Stores the statistics of each band, as GDAL records them.
  /// Stores a result beyond the type's range as the nearest end. Otherwise it fails the job.
  bool clamp = false;
  /// For a job file: has GDAL's driver offer overviews that are computed from coarser inputs.
  bool rough_overviews = false;
  /// For web tiles. By default, from where one tile could hold it all to as fine as the input.
  std::optional<Zooms> zooms{};
  std::optional<HeightEncoding> encoding{};  ///< For web tiles of heights.

  /// The output's path or, if it has none, what messages call it.
  [[nodiscard]] std::string name() const;
};

/// Steps that run one after another on the device, and the place for what the last one gives.
///
/// The first step takes the job's inputs. A later step takes the unrounded outputs of the step
/// before, followed by the job's inputs, up to the number of inputs that its kernel has.
/// A chain with no step copies the inputs' cells.
struct Chain {
  std::vector<Step> steps;
  Output output;
};

/// Ceilings and overrides. The engine chooses whatever is left out.
struct Resources {
  std::optional<std::uint64_t> device_memory_bytes{};
  std::optional<std::uint64_t> host_memory_bytes{};  ///< Not counting GDAL's block cache.
  std::optional<Size> tile{};                        ///< Used exactly as given, or the job fails.
  std::optional<int> threads{};
  std::optional<Storage> storage{};
  std::optional<Precision> precision{};
};

/// The size of a job's cells: that of its finest or its coarsest input, or in the CRS's unit.
struct Resolution {
  enum class Rule { given, highest, lowest };

  Rule rule = Rule::given;
  double x = 0;
  double y = 0;
};

/// The ground that a job covers when its inputs' extents differ.
enum class Coverage { intersection, union_of_all };

/// The grid to which each input is brought as it is read. What is left out is the first input's.
struct GridRequest {
  std::string like{};  ///< A raster whose grid is taken. It excludes the members below.
  std::string crs{};   ///< WKT, a PROJ string or a code such as "EPSG:3857".
  std::optional<Resolution> resolution{};
  std::optional<Coverage> extent{};
};

/// A rectangle in map coordinates.
struct BoundingBox {
  double x_min = 0;
  double y_min = 0;
  double x_max = 0;
  double y_max = 0;
};

/// What has been found out about some cells of a raster, such as the range that a colour ramp
/// spans. It can be sent to any process that has the same release. See Engine::measure.
struct Measurement {
  std::string state;
};

/// The measurement of all the cells of `parts`, which is the same in any order.
RASTERPROC_API Measurement merge(const std::vector<Measurement>& parts);

struct Job {
  std::vector<Input> inputs;  ///< On one grid, unless `grid` or their `resampling` is set.
  std::vector<Chain> chains;  ///< The inputs are read once for all chains.
  /// The part of the raster to compute. Kernels still see the whole raster's coordinates and size,
  /// and the cells round the window, so the result has the bits of the same cells of a whole run.
  std::optional<Rect> window{};
  Resources resources{};
  /// Runs with bounds checks, and fails if a kernel reads past its halo, or if a sample of the
  /// result differs between two tilings.
  bool check = false;
  /// Continues from what an interrupted run left beside the outputs, if anything. Implies
  /// `keeps_unfinished`.
  bool resume = false;
  /// Keeps the finished blocks for `resume` if the job is stopped, or fails after ten seconds or
  /// more. A job that is killed, or that has itself resumed, always keeps them.
  bool keeps_unfinished = false;
  /// Whether the window is one part of a larger result, and so may well have no valid cell.
  bool is_part = false;
  GridRequest grid{};
  /// Like `window`, these choose what is written. If there are several, their intersection is.
  std::optional<BoundingBox> bbox{};
  std::string bbox_crs{};  ///< The CRS of `bbox`, if it is not the job's.
  std::string cutline{};   ///< A file of polygons, outside which cells are missing.
  /// Where temporary data is stored. By default that is beside the first output, or in the system's
  /// temporary folder if that is not a file on a disk.
  std::string temp_dir{};
  /// Whether each cell has its true size and true north, and not its projection's. By default it
  /// has where the projection is far out.
  std::optional<bool> true_ground{};
  /// The first of the measurements that the job would otherwise take itself: of the whole raster
  /// for its statistics, and then of its window for a table.
  std::vector<Measurement> measurements{};
  NamedFeatures features{};  ///< For inputs, `cutline` and parameters to name in place of a file.
  /// Runs the job once for each group of the inputs' dated layers. Each group gets a file if the
  /// output's path has "{date}", and otherwise a band, or rows with a column "date".
  std::optional<Grouping> group{};
};

/// The folder in which `output` is written until it is complete, and from which a job resumes. It
/// is safe to delete while no job is writing that output. For an output in object storage it lies
/// in the system's temporary folder, or in `temp_dir`.
RASTERPROC_API std::filesystem::path unfinished_folder(const std::filesystem::path& output);
RASTERPROC_API std::filesystem::path unfinished_folder(const std::filesystem::path& output,
                                                       const std::filesystem::path& temp_dir);

/// What a job would read and write, as far as that can be told without a device.
struct Outline {
  Size raster;  ///< The whole input.
  Rect window;
  Halo halo;  ///< How far round the window the inputs are read.
  /// One for each chain, as a device with double precision would write it. A table has no bands.
  std::vector<RasterInfo> outputs;
  std::vector<std::string> warnings;
  /// Whether the values depend on the inputs' georeferencing, as a slope's do and a mean's do not.
  bool uses_ground = false;
  /// Whether the grid goes round the globe, so that the halo at one side is read from the other.
  bool wraps = false;
  int unmeasured = 0;  ///< The most measurements that it takes beyond Job::measurements, with
  ///< 1 for those of a table.
};

/// Opens the job's inputs and checks its arguments. Needs no device, and writes nothing.
RASTERPROC_API Outline outline(const Job& job);
RASTERPROC_API std::string to_json(const Outline& outline);

/// Whether the job reads that file, under any name: for an input, a kernel, a table or an option.
/// It opens the job as outline() does.
RASTERPROC_API bool reads_file(const Job& job, const std::string& path);

/// Sets an option from text, by its name on the command line without the dashes: "edge", "co",
/// "device-memory". A flag takes "true" or "false". A mistake is a usage error.
RASTERPROC_API void set_option(Input& input, std::string_view name, std::string_view value);
RASTERPROC_API void set_option(Step& step, std::string_view name, std::string_view value);
RASTERPROC_API void set_option(Output& output, std::string_view name, std::string_view value);
RASTERPROC_API void set_option(Job& job, std::string_view name, std::string_view value);

}  // namespace rasterproc
