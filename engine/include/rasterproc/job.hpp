#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rasterproc/geometry.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// One band for one of the kernel's inputs. Bands of the same file are decoded together.
struct Input {
  std::string path;  ///< Anything that GDAL opens.
  int band = 1;
  std::optional<NoData> nodata{};           ///< Treated as missing instead of the declared value.
  std::vector<std::string> open_options{};  ///< GDAL's, as "KEY=VALUE".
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

struct Output {
  std::string path;
  std::string format{};                         ///< A GDAL driver. By default, by the extension.
  std::vector<std::string> creation_options{};  ///< GDAL's, as "KEY=VALUE".
  std::optional<PixelType> type{};              ///< By default, the kernel's.
  std::optional<NoData> nodata{};               ///< By default, the kernel's if the type holds it.
  bool mask = false;                            ///< Mark missing cells with a mask, not a value.
  bool overwrite = false;
  bool compress = false;  ///< ZSTD level 1 with the predictor that suits the type.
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
  std::vector<Input> inputs;  ///< One for each input of the kernel, all on one grid.
  Step step;
  Output output;
  /// The part of the raster to compute. Kernels still see the whole raster's coordinates and size,
  /// and the cells round the window, so the result has the bits of the same cells of a whole run.
  std::optional<Rect> window{};
  Resources resources{};
  bool check = false;  ///< Run with bounds checks, and fail if the kernel reads past its halo.
};

}  // namespace rasterproc
