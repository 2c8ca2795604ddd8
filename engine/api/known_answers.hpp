#pragma once

// The ground that the self-test computes on, and what the built-in kernels must make of it.
// tests/kernels/known_answers_test.cpp derives the answers from the kernels' definitions.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "rasterproc/job.hpp"

namespace rasterproc {

constexpr Size trial_size{60, 42};
constexpr GeoTransform trial_transform{0, 2, 0, 0, 0, -3};
constexpr const char* trial_crs = "+proj=tmerc +lat_0=46 +lon_0=8 +ellps=GRS80";
constexpr GeoTransform trial_degrees{-100, 4, 0, 80, 0, -3};
constexpr const char* trial_sphere = "+proj=longlat +R=6371000";

/// The grid from which the heights are resampled. Its cells are `size` times the trial's, and it is
/// turned by so many degrees.
GeoTransform trial_source(double size, double turn);

/// Rough heights with a few holes, row by row. Floats hold them exactly.
std::vector<double> trial_heights();

/// The heights, or for a kernel that takes a stack, five layers of them, each begun further on.
std::vector<std::vector<double>> trial_layers(const KernelInfo& kernel);

/// A result in brief: how many cells are missing, and the sum of the others in each of 12 patches.
struct Digest {
  static constexpr Size patch{15, 14};

  std::int64_t missing = 0;
  std::array<double, 12> sums{};
};

Digest digest_of(std::span<const double> cells);

/// One line of known_answers.txt.
struct KnownAnswer {
  std::string kernel;  ///< A built-in's name, or else "levels" or "resampling".
  /// As "NAME=VALUE", with blanks between. Besides parameters: "outputs" chooses one, "trial" is
  /// one of doubles, degrees and true_ground, and "resampling", "size" and "turn" are as for
  /// trial_source().
  std::string arguments;
  double tolerance = 0;  ///< For each sum.
  Digest digest;

  /// The job, but for its output. Its inputs are views of `layers`, which it fills.
  [[nodiscard]] Job job(std::vector<std::vector<double>>& layers) const;
};

std::vector<KnownAnswer> known_answers();

}  // namespace rasterproc
