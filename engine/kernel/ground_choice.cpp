#include "kernel/ground_choice.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace rasterproc {
namespace {

/// Whether the kernel has tables or arguments that hold one cell size for all cells.
bool is_alike_everywhere(const KernelFile& file) {
  return file.plain || (!file.header->tables.empty() && !file.header->takes_any_grid);
}

/// Whether a kernel that nobody has asked to can take cells of many sizes.
bool can_follow_true_ground(const KernelFile& file) {
  return !is_alike_everywhere(file) &&
         (file.header->takes_any_grid ||
          std::ranges::count(file.info.parameters, ParameterType::distance, &Parameter::type) == 0);
}

}  // namespace

Surroundings on_its_ground(const KernelFile& file, Surroundings surroundings) {
  const TrueGround& truth = surroundings.true_ground;
  if (!truth.is_asked_for && !(truth.is_scale_out && can_follow_true_ground(file)))
    return surroundings;
  surroundings.cells = truth.cells;
  surroundings.uneven = truth.uneven;
  surroundings.ground.is_true = true;
  if (file.info.is_operation || file.ends_chain()) surroundings.ground.map_unit_metres = 1;
  return surroundings;
}

// A kernel that knows its place turns to true north by itself.
void choose_north(const TrueGround& truth, BoundKernel& bound) {
  const KernelFile& file = *bound.file;
  const bool keeps_map_north = !truth.is_asked_for && file.header && file.header->keeps_map_north;
  if (truth.is_north_out && file.uses.north && !bound.knows_place && !keeps_map_north &&
      can_follow_true_ground(file))
    bound.ground.is_true = true;
  bound.ground.has_true_north = bound.ground.is_true && !keeps_map_north;
}

void check_ground(const BoundKernel& bound) {
  const KernelFile& file = *bound.file;
  if (bound.knows_place && file.uses.globe && !bound.ground.is_on_globe) {
    fail(ErrorKind::usage,
         "{} must know where on the Earth the raster lies, and that has no geographic or projected "
         "CRS; give it the one that its coordinates are in, as with `--src-crs`",
         file.title());
  }
  if (bound.ground.is_true && file.uses.ground && is_alike_everywhere(file)) {
    fail(ErrorKind::usage,
         "{} has tables or arguments that are alike for all cells, and does not declare "
         "'any_grid'; leave out `--true-ground`",
         file.title());
  }
}

}  // namespace rasterproc
