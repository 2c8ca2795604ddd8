// The kinds of output: a path, an open dataset, views, a Sink and a table.
#pragma once

#include "core/job_context.hpp"
#include "raster/raster.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// An output, and what the rest of the engine needs to know of its destination.
struct ResolvedOutput {
  using Borrow = std::function<std::unique_ptr<Destination>(const Raster&, JobContext&)>;

  Output settings;  ///< The caller's settings, completed by adopt_target().
  std::string name = settings.name();
  Borrow borrow{};                 ///< Makes the sink. Empty for a path, which a FileSink writes.
  bool declares_nodata = false;    ///< Whether the destination can record a nodata value.
  bool is_on_disk = false;         ///< Whether `name` is a file that is written to.
  const void* handle = nullptr;    ///< The caller's dataset or Sink, if it is one.
  std::optional<Raster> target{};  ///< The size and bands of the caller's dataset or views.
  std::vector<View> memory{};      ///< The caller's views, if the output is in memory.

  std::map<std::string, std::string> metadata{};  ///< Items for a file to record besides the usual.

  bool has_missing_cells = false;  ///< Whether writing it has shown that it needs to mark some.

  bool is_table = false;  ///< Whether it takes rows, and not cells.
  bool is_web_tiles = false;

  [[nodiscard]] bool holds_metadata() const { return !is_table && !is_web_tiles; }
  [[nodiscard]] bool is_path() const { return is_table ? is_on_disk : !borrow; }
};

/// Resolves an output for a result of `size`. Throws if an option does not apply to its kind.
ResolvedOutput resolve_output(const Output& output, Size size);

/// The same for a chain that ends in a table or features.
ResolvedOutput resolve_table_output(const Output& output);

/// Takes the type, nodata value and mask from the output's `target`, if it has one. Throws if the
/// target cannot hold a result of that size and number of bands.
void adopt_target(ResolvedOutput& output, Size size, std::size_t bands);

}  // namespace rasterproc
