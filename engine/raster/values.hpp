// Converts between a file's stored values and a kernel's `real`s. unpack and pack work on the cells
// that a block and a plane share; `block_cells` are the block's, in the plane's coordinates.
#pragma once

#include <cstddef>

#include "raster/raster.hpp"
#include "rasterproc/error.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// No common nodata value is nearer to zero than this, but for those of bytes.
constexpr double least_sentinel = 9999;
/// Any value of this magnitude stands for nodata.
constexpr double least_huge = 1e30;

/// Whether a stored value is one that files use for missing cells and hardly ever for anything
/// else.
bool is_usual_void(double stored);

/// An output's nodata value, which the user has not chosen, cannot tell its missing cells from the
/// valid ones.
class NeedsMask : public Error {
 public:
  NeedsMask(const std::string& name, const std::optional<NoData>& nodata);

  std::string output;
  bool has_nodata;  ///< If not, the output has nothing at all to mark a missing cell with.
};

/// Copies a band from a block to a plane, scaled and offset. A cell becomes NaN if it is masked, is
/// not finite, or equals the nodata value in the band's own type. Returns whether any other is
/// stored as `least_sentinel` or more in magnitude.
bool unpack(const Raster& raster, std::size_t band, const std::byte* block, const Rect& block_cells,
            const PlaneView& plane);

[[nodiscard]] bool is_all_missing(const PlaneView& plane);

/// Whether a cell is so large that a double cannot tell it from the next whole number.
[[nodiscard]] bool exceeds_double(const PlaneView& plane);
void fill_plane(const PlaneView& plane, double value);

/// Like unpack, but a cell that is missing in the block keeps its value in the plane.
void unpack_valid(const Raster& raster, std::size_t band, const std::byte* block,
                  const Rect& block_cells, const PlaneView& plane);

/// A band of floats or doubles in a block, as a plane.
PlaneView plane_in(const Raster& raster, std::size_t band, std::byte* block,
                   const Rect& block_cells);

/// What became of the cells that were packed.
struct CellCounts {
  std::int64_t valid = 0;
  std::int64_t moved = 0;  ///< The valid cells that had to be moved off the nodata value.
  std::int64_t clamped = 0;

  void operator+=(const CellCounts& more) {
    valid += more.valid;
    moved += more.moved;
    clamped += more.clamped;
  }
};

/// Copies a plane to a block, rounding halves away from zero and saturating. A value that is not
/// finite becomes nodata or is masked; a valid one that equals nodata moves to the nearest other.
/// Throws instead where the band's guards say so.
CellCounts pack(const PlaneView& plane, const Raster& raster, std::size_t band, std::byte* block,
                const Rect& block_cells);

/// Gives every band the same mask, which hides a cell that any band lacks: an output has only one.
void merge_masks(const Raster& raster, std::byte* block);

}  // namespace rasterproc
