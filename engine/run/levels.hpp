// The phase of a job that makes the coarser levels which its kernels read.
#pragma once

#include <list>
#include <mutex>

#include "core/location.hpp"
#include "plan/target.hpp"
#include "raster/pyramid.hpp"

namespace rasterproc {

class Device;
struct OpenedJob;

/// The levels that a job has made so far. Its copies share them, on any thread.
class LevelStore {
 public:
  /// For levels that a later run of the same job can take up.
  struct Saving {
    Location folder;
    std::string identity;  ///< It differs for any job whose levels may.
    bool resumes = false;
  };

  /// Adds what is lacking for `window`, as yet without cells, and returns the cells to sweep in
  /// all.
  std::int64_t lay_out(const OpenedJob& opened, const Rect& window, Precision precision,
                       const std::optional<Saving>& saving = {});

  /// Sweeps whatever `window` still lacks. `on_progress` is called after each tile.
  void make(
      const OpenedJob& opened, const Rect& window, const Target& target, Device& device,
      JobContext& context, const std::function<void()>& on_progress = [] {});

  /// The finished cells of the levels that were laid out to be saved.
  [[nodiscard]] std::int64_t saved_cells() const;
  void keep();

  /// The levels for a window that they were made for.
  [[nodiscard]] const Pyramid& find(const Graph& graph, const Graph::Levels& levels,
                                    const Rect& window, Size raster, Precision precision) const;

 private:
  struct Entry {
    Graph::Levels levels;
    std::unique_ptr<Pyramid> pyramid;
    bool is_saved = false;
    bool is_made = false;
  };

  [[nodiscard]] Entry* entry_for(const Graph& graph, const Graph::Levels& levels,
                                 const Rect& window, Size raster, Precision precision) const;

  mutable std::recursive_mutex mutex_;  ///< A sweep for levels may need other levels first.
  mutable std::list<Entry> entries_;
};

/// The size of the files that hold the levels for the job's outputs.
std::uint64_t most_level_bytes(const OpenedJob& opened, Precision precision);

/// Makes the levels for the job's whole window, for one that then computes it in many small parts.
void make_all_levels(const OpenedJob& opened, Device& device, JobContext& context);

}  // namespace rasterproc
