//! rasterproc 1
//! about  Uses the built-in ranks.h.
//! input  band "Classes"
//! output middle real "The median"
//! output commonest real "The mode"
//! param  reach int = 1 "Of the square"
//! let    wants_mode int = 1
//! halo   reach

#define each_offset(dx, dy) \
  for (int dy = -reach; dy <= reach; ++dy) for (int dx = -reach; dx <= reach; ++dx)

#include "ranks.h"

reals pixel(PIXELS) {
  set_output(commonest, mode(0, 0));
  return median(PIXEL_ARGS);
}
