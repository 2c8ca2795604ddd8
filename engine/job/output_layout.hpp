#pragma once

#include "io/write/output_format.hpp"
#include "job/opened_job.hpp"

namespace rasterproc {

/// How one output will be stored.
struct OutputLayout {
  Raster raster;          ///< For a table, the same as `consumed`.
  OutputFormat format{};  ///< Empty for an output that is borrowed, or a table.
  /// What a sweep gives, if that is not `raster`, since a kernel ends the chain.
  std::optional<Raster> consumed{};

  /// The bytes of the cells and their overviews, before any compression.
  [[nodiscard]] std::uint64_t bytes() const;
};

/// Chooses each output's bands, blocks and format. An output of type `real` follows `precision`,
/// which by default is that of a device with double precision.
std::vector<OutputLayout> lay_out(const OpenedJob& opened, const Delivery& delivery,
                                  std::optional<Precision> precision = {});

}  // namespace rasterproc
