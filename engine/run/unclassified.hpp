// Counts the valid cells for which a table has no class.
#pragma once

#include "run/sweeper.hpp"

namespace rasterproc {

/// Gives a sweep one more output, with a band for each value that it classifies, in which only the
/// cells in no class are valid. They are counted as that output's blocks pass, so each counts once,
/// whatever the tiles and halos. A sweep that can have no such cell stays as it is.
class Unclassified final : public BlockSink {
 public:
  /// The `graph` must outlive it. `block` is that of the sweep's first output.
  Unclassified(const Graph& graph, Size window, Size block);

  /// The graph to sweep.
  [[nodiscard]] const Graph& graph() const { return extended_ ? *extended_ : graph_; }
  /// The loads of the sweep's own sinks, and then this one's.
  [[nodiscard]] std::vector<FileLoad> after(std::vector<FileLoad> sinks) const;
  /// The sweep's own outputs, and then this one, which skips the blocks that the first has already.
  [[nodiscard]] std::vector<SweepOutput> after(std::vector<SweepOutput> outputs);

  /// Warns of any such cells, after the sweep. If it has seen only a part of the job, `part` names
  /// that.
  void warn(JobContext& context, const std::string& part = {}) const;

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  Write encode(const Rect& cells, std::byte* block) override;

 private:
  const Graph& graph_;
  std::optional<Graph> extended_;
  Raster raster_;
  std::vector<std::size_t> kernels_;           ///< For each band, the kernel that marks it.
  std::map<std::size_t, std::size_t> counts_;  ///< By such kernel.
  std::optional<BlockSet> finished_;
  bool has_skipped_ = false;
};

}  // namespace rasterproc
