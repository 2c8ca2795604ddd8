// A job that is opened once, and then computes any window of its result on demand.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rasterproc/engine.hpp"

namespace rasterproc {

/// The job that a "*.rasterproc" file holds, with that file as its output. Throws for a kernel that
/// is not built in, unless GDAL's configuration option RASTERPROC_ENABLE_KERNEL_FILES is YES.
RASTERPROC_API Job read_job_file(const std::string& path);

/// A job's result as a raster that is computed as it is read, with the bits of a whole run. It
/// keeps its files open, and the blocks that it has decoded last.
///
/// Any number of threads may read at once, and copies share everything.
class RASTERPROC_API PreparedJob {
 public:
  /// Opens and checks the job. It uses the engine's device, and may outlive the engine.
  ///
  /// Nothing is written to a chain's Output, which only gives the type, and the nodata value or
  /// mask. Missing floats are NaN, unless it has a path: then they are as they would be in that
  /// file.
  PreparedJob(const Engine& engine, Job job);

  /// One for each chain. A mask is a last band, as it is for a Sink.
  [[nodiscard]] std::vector<RasterInfo> outputs(int overview = 0) const;

  /// How many overviews there are. Overview k has cells 2^k times as wide, and is computed from the
  /// inputs at that scale: it resembles the result, but is not that result shrunk.
  [[nodiscard]] int overviews() const;

  /// The cells that cover a box, which may lie partly or wholly outside the result. The box is in
  /// `crs`, by default the job's.
  [[nodiscard]] Rect cells_in(const BoundingBox& box, const std::string& crs = {},
                              int overview = 0) const;

  /// Starts the device and compiles the kernels, which the first read would otherwise do.
  void compile(const Callbacks& callbacks = {}) const;

  /// Computes a window into `bands`: a view of the window's size for each band of each output. The
  /// window counts from the result's corner, and what it has outside the result is missing, or 0 if
  /// nothing can be. Only on_progress and should_stop are called back.
  void read(const Rect& window, const std::vector<View>& bands, int overview = 0,
            const Callbacks& callbacks = {}) const;

  /// For a map canvas: fills views of any one size with a window, or with a box in the job's CRS,
  /// north up. Each pixel is the cell under its centre, in the coarsest overview that is as fine.
  void read_scaled(const Rect& window, const std::vector<View>& bands,
                   const Callbacks& callbacks = {}) const;
  void read_box(const BoundingBox& box, const std::vector<View>& bands,
                const Callbacks& callbacks = {}) const;

  /// The warnings that have come up since the last call. Each is given only once.
  [[nodiscard]] std::vector<std::string> take_warnings() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace rasterproc
