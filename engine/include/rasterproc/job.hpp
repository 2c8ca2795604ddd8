#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rasterproc/export.h"
#include "rasterproc/geometry.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/raster.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// One band for a kernel to read. Bands of the same file are decoded together.
///
/// Here and in Output, memory, a dataset or an object is only borrowed, until the job ends.
struct RASTERPROC_API Input {
  /// For a job with one input: run it on every band but alpha, and write a band for each.
  static constexpr int all_bands = -1;

  /// A string is a path, or anything else that GDAL opens.
  std::variant<std::string, GdalDataset, Array, Source*> from;
  int band = 1;
  std::optional<NoData> nodata{};           ///< Treated as missing instead of the declared value.
  std::vector<std::string> open_options{};  ///< GDAL's, as "KEY=VALUE".

  /// The path, or else what messages call it.
  [[nodiscard]] std::string name() const;
};

/// A parameter's value. Text is read as on the command line, so a distance may be "50m".
using Value = std::variant<bool, std::int64_t, double, std::string>;

/// A kernel, and how to run it.
struct Step {
  Kernel kernel;
  std::map<std::string, Value> parameters{};
  std::vector<std::string> outputs{};  ///< A band each. By default, the kernel's first output.
  std::optional<Edge> edge{};          ///< Instead of the kernel's own rule.
  std::optional<Halo> halo{};          ///< For a kernel without a header, which needs it.
};

/// Only a file is written all or nothing: a job that fails may have written a part of the others.
struct RASTERPROC_API Output {
  /// A string is a path. Views, one for each band, and a dataset have the size of the job's window,
  /// and settle the type. Where no file or dataset declares otherwise, a missing float is NaN.
  std::variant<std::string, GdalDataset, View, std::vector<View>, Sink*> to;
  std::string format{};                         ///< A GDAL driver. By default, by the extension.
  std::vector<std::string> creation_options{};  ///< GDAL's, as "KEY=VALUE".
  std::optional<PixelType> type{};              ///< By default, the kernel's.
  std::optional<NoData> nodata{};               ///< By default, the kernel's if the type holds it.
  /// Mark missing cells with a mask, not a value. For views and a Sink it is one more band, of
  /// uint8: 0 where any of the others is missing, and else 255.
  bool mask = false;
  bool overwrite = false;
  bool compress = false;  ///< ZSTD level 1 with the predictor that suits the type.
  /// A PNG file to make as well: a small, stretched picture of the first band.
  std::string preview{};
  bool sync = false;  ///< Have even a new file on the disk before it gets its name.

  /// The path, or else what messages call it.
  [[nodiscard]] std::string name() const;
};

/// Steps that run one after another on the device, and the place for what the last one gives.
///
/// The first step takes the job's inputs. A later one takes the outputs of the step before,
/// unrounded, and then the job's inputs. Each takes as many of those as its kernel has inputs.
struct Chain {
  std::vector<Step> steps;
  Output output;
};

/// Ceilings and overrides. The engine chooses whatever is left out.
struct Resources {
  std::optional<std::uint64_t> device_memory_bytes{};
  std::optional<std::uint64_t> host_memory_bytes{};  ///< Not counting GDAL's block cache.
  std::optional<Size> tile{};                        ///< Obeyed exactly, or refused.
  std::optional<int> threads{};
  std::optional<Storage> storage{};
  std::optional<Precision> precision{};
};

struct Job {
  std::vector<Input> inputs;  ///< All on one grid.
  std::vector<Chain> chains;  ///< All from one reading of the inputs.
  /// The part of the raster to compute. Kernels still see the whole raster's coordinates and size,
  /// and the cells round the window, so the result has the bits of the same cells of a whole run.
  std::optional<Rect> window{};
  Resources resources{};
  bool check = false;  ///< Run with bounds checks, and fail if the kernel reads past its halo.
  /// Go on from what an interrupted run left beside the outputs, if it left anything. Implies the
  /// next.
  bool resume = false;
  /// Leave that if the job is stopped, or fails after ten seconds or more. A job that is killed, or
  /// has found something to resume, always does.
  bool keeps_unfinished = false;
};

/// Where a file is made until it is whole, and what a job leaves to be resumed. It is safe to
/// delete while no job writes that file.
RASTERPROC_API std::filesystem::path unfinished_folder(const std::filesystem::path& output);

/// What a job comes to, as far as that can be told without a device.
struct Outline {
  Size raster;  ///< The whole input.
  Rect window;
  Halo halo;  ///< How far round the window the inputs are read.
  /// One for each chain, as a device with double precision would write it.
  std::vector<RasterInfo> outputs;
  std::vector<std::string> warnings;
  /// Whether the values depend on the inputs' georeferencing, as a slope's do and a mean's do not.
  bool uses_ground = false;
};

/// Opens the inputs and checks the arguments.
RASTERPROC_API Outline outline(const Job& job);
RASTERPROC_API std::string to_json(const Outline& outline);

/// Sets an option from text, by its name on the command line without the dashes: "edge", "co",
/// "device-memory". A flag takes "true" or "false". A mistake is a usage error.
RASTERPROC_API void set_option(Input& input, std::string_view name, std::string_view value);
RASTERPROC_API void set_option(Step& step, std::string_view name, std::string_view value);
RASTERPROC_API void set_option(Output& output, std::string_view name, std::string_view value);
RASTERPROC_API void set_option(Job& job, std::string_view name, std::string_view value);

}  // namespace rasterproc
