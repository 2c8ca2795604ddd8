#pragma once

#include "whole/filling.hpp"

namespace rasterproc::operations {

/// Finds the real sinks among the depressions of an operation's input. A depression is a connected
/// set of cells that filling raises, and its sink is its lowest cell, the first of a tie.
class SinkFinder {
 public:
  static constexpr std::uint64_t border_bytes = 40;
  static constexpr std::uint64_t tile_bytes = 21;

  explicit SinkFinder(WholeRaster& raster) : raster_(raster) {}

  /// Adds the sink of each depression that is deeper than `most_depth`, which may be NaN, or that
  /// holds a cell of the `kept` features, which may be null. Returns whether there is any.
  bool add_to(Sinks& sinks, const Store& filled, double most_depth, const Sites* kept);

 private:
  struct Depression {
    double lowest = 0;
    Point sink{};
    bool is_real = false;
    /// For a node: another of the same depression, or itself if it stands for that, or else
    /// no_node.
    Node joined = no_node;

    void merge(const Depression& other);
  };
  struct Planes;

  /// Joins those that reach the border to their nodes, and returns the others.
  std::vector<Depression> survey(const Tile& tile, Planes& planes, double most_depth);

  WholeRaster& raster_;
  Depression* nodes_ = raster_.per_node<Depression>();
};

}  // namespace rasterproc::operations
