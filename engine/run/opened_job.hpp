#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernel/bound_kernel.hpp"
#include "raster/ground.hpp"
#include "run/inputs.hpp"

namespace rasterproc {

/// A band's worth of cells in a job: an input, or an output of a step.
struct Signal {
  std::string name;
  std::string unit;
  std::vector<std::size_t> needed_inputs;  ///< Where any of these is missing, so is this.
  std::map<int, Colour> colours{};         ///< Of its classes.
};

/// A step, and the signals that it takes and gives, by number.
struct Node {
  BoundKernel call;
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
};

/// What a chain writes.
struct Product {
  Output output;  ///< The chain's, fitted.
  /// The chain's stages: once, or once for each band of a job for all bands.
  std::vector<std::vector<Node>> runs;

  [[nodiscard]] const BoundKernel& last_call() const { return runs.front().back().call; }
  /// One for each band.
  [[nodiscard]] std::vector<std::size_t> signals() const;
};

/// A job as far as it can be checked and worked out without a device.
struct OpenedJob {
  /// The job must outlive the task.
  OpenedJob(const Job& job, const Warn& warn);

  /// One for each step of each chain.
  [[nodiscard]] std::vector<const BoundKernel*> calls() const;

  /// The inputs, and the files of kernels and of matrices.
  [[nodiscard]] std::vector<std::string> files_read() const;

  /// Throws if the job's relative paths now lead elsewhere, since it opens files as it goes.
  void check_working_folder() const;

  const Job& job;
  std::optional<std::filesystem::path> working_folder;  ///< At the start, if any path is relative.
  /// For the one call at a time into what the caller has lent.
  mutable std::mutex caller_mutex;
  Inputs inputs;
  Rect window;
  Halo halo;  ///< Of the chain that reaches furthest.
  Ground ground;
  bool uses_ground = false;
  std::vector<Signal> signals;  ///< The inputs come first.
  std::vector<Product> products;
};

}  // namespace rasterproc
