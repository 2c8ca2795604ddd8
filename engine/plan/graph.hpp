#pragma once

#include "kernel/bound_kernel.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// What a job computes, as a plain value: which kernel takes which cells, and how far each reaches.
/// It knows nothing of files, windows or devices. Its parts refer to each other by index.
struct Graph {
  /// One band's worth of cells: an input of the job, or an output of a node.
  struct Value {
    std::string name;
    std::string unit;
    std::vector<std::size_t> needed_inputs;  ///< Where any of these is missing, so is the value.
    Legend legend{};                         ///< For a value that holds classes.
    bool is_classes = false;                 ///< Whether an overview must not average it.
    std::optional<PixelType> type{};  ///< The type that holds it, unless it is scaled or real.
    std::optional<double> nodata{};   ///< What stands for a missing cell in that type.
    bool has_mask = false;            ///< Whether cells may be missing without a `nodata`.
    /// Whether it is Float32, or scaled from a type that fits in one. See calc_source.
    bool compares_as_float32 = false;
  };

  /// One run of a kernel. A job for all bands has a node for each step and band.
  struct Node {
    std::size_t kernel = 0;
    std::vector<std::size_t> inputs;   ///< Values, one for each input of the kernel.
    std::vector<std::size_t> outputs;  ///< Values, one for each of the kernel's chosen outputs.
    Halo margin{};                     ///< How far round a tile later nodes need the outputs.
  };

  /// What one chain writes.
  struct Output {
    std::vector<std::size_t> kernels{};  ///< The chain's steps, in order.
    std::vector<std::size_t> values{};   ///< One for each band.
  };

  /// Wires each chain of kernels to the bands, as Chain describes. With `per_band`, every chain
  /// runs on each band by itself.
  Graph(std::vector<std::vector<BoundKernel>> chains, const std::vector<Band>& bands,
        bool per_band);

  [[nodiscard]] bool is_input(std::size_t value) const { return value < inputs; }

  /// The first kernel that is in the plain form, or null.
  [[nodiscard]] const BoundKernel* plain_kernel() const;

  /// The first kernel that takes images, or null.
  [[nodiscard]] const BoundKernel* image_kernel() const;
  /// The names of the kernels whose OpenCL the user has written.
  [[nodiscard]] std::vector<std::string> users_kernels() const;
  /// What the user can lower to shrink the halo, for a message.
  [[nodiscard]] std::string reach_parameter() const;

  std::size_t inputs = 0;                ///< How many of the first values are the job's inputs.
  std::optional<PixelType> wide_type;    ///< An input's type that single precision would round.
  std::optional<PixelType> wide_output;  ///< An output's type that has more digits than that.
  std::vector<BoundKernel> kernels;
  std::vector<Value> values;
  std::vector<Node> nodes;  ///< Each comes after those whose outputs it takes.
  std::vector<Output> outputs;
  Halo halo;  ///< How far round a tile the inputs are read.
  /// If the halo at one side of the raster is read from the other, the columns in which the raster
  /// goes round the globe. Otherwise 0.
  std::int64_t period = 0;
};

}  // namespace rasterproc
