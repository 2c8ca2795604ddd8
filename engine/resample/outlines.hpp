// Outlines that leave none of the source out, so that a sum keeps its total at poles, limbs and
// cuts.
#pragma once

#include "resample/lattice.hpp"

namespace rasterproc {

/// As `exact`, but a point that is just beyond a limb is first moved onto it: on the way to the
/// map's `middle`, or for a cylindrical map to its row.
struct ToLimb {
  void operator()(std::span<Position> positions) const;

  ToSource exact;
  Position middle;
  bool is_cylindrical = false;
};

/// Parts of cells, as every other cell of a lattice of one row.
struct Quadrangles {
  struct Role {
    Point cell;
    int sign = 1;  ///< -1 for a part that is turned over, and takes back what others cover twice.
  };
  Lattice corners;
  std::vector<Role> roles;  ///< One for each part.
};

/// Skips the cells whose four corners do not stand for them, and returns parts that do. These meet
/// each other and the remaining cells with no gap. A side up to `usual_cells` long is trusted.
std::vector<Quadrangles> split_bent_cells(Lattice& corners, double usual_cells,
                                          const SourcePlane& plane, const ToLimb& to_source);

}  // namespace rasterproc
