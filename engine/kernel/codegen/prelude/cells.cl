// Copies cells between planes and what a plain kernel takes: a buffer of numbers of any type, or
// an image of several channels.
//
// For a buffer, the engine defines the type RP_CELL and the function RP_CONVERT. For an image, it
// defines RP_CHANNELS as 3 or 4.

typedef struct {
  int rp_x, rp_y, rp_pitch;
  size_t rp_index;
} rp_place;

// Declares `here` and `at`, and ends a work-item that has no cell.
#define RP_FIND_CELL                                                 \
  const int2 item = (int2)(get_global_id(0), get_global_id(1));      \
  if (item.x >= placement.s4 || item.y >= placement.s5) return;      \
  const int2 at = placement.s01 + item;                              \
  const rp_place here = {at.x, at.y, pitch, at.y * pitch + at.x}

// Whether a cell is within `border` of the raster's edge, along an axis on which that is not 0.
static inline bool rp_is_near_edge(int2 item, int8 placement, int2 border) {
  const int2 position = placement.s23 + item;
  return any(border > 0 && (position < border || position >= placement.s67 - border));
}

#ifdef RP_CELL
kernel void rp_fill(RP_RECEIVED from, global RP_CELL* cells, int8 placement, int pitch, RP_CELL missing) {
  RP_FIND_CELL;
  const real value = RP_LOAD(from, here, 0, 0);
  cells[here.rp_index] = value == value ? RP_CONVERT(value) : missing;
}

kernel void rp_clear(global RP_CELL* cells, int8 placement, int pitch, RP_CELL missing) {
  RP_FIND_CELL;
  cells[here.rp_index] = missing;
}

kernel void rp_drain(RP_TARGET to, global const RP_CELL* cells, int8 placement, int pitch, RP_CELL missing,
                     int has_nodata, int border_x, int border_y) {
  RP_FIND_CELL;
  const RP_CELL cell = cells[here.rp_index];
  const bool is_missing =
      (has_nodata && cell == missing) || rp_is_near_edge(item, placement, (int2)(border_x, border_y));
  RP_STORE(to, here, is_missing ? (real)NAN : (real)cell);
}
#else
#if RP_CHANNELS == 4
#define RP_AND_FOURTH(type) type w,
#define RP_FOURTH RP_LOAD(w, here, 0, 0)
#else
#define RP_AND_FOURTH(type)
#define RP_FOURTH 1.0f
#endif

kernel void rp_fill(RP_RECEIVED x, RP_RECEIVED y, RP_RECEIVED z, RP_AND_FOURTH(RP_RECEIVED)
                    write_only image2d_t cells, int8 placement, int pitch) {
  RP_FIND_CELL;
  write_imagef(cells, at, (float4)(RP_LOAD(x, here, 0, 0), RP_LOAD(y, here, 0, 0), RP_LOAD(z, here, 0, 0), RP_FOURTH));
}

kernel void rp_clear(write_only image2d_t cells, int8 placement, int pitch) {
  RP_FIND_CELL;
  write_imagef(cells, at, (float4)(NAN));
}

kernel void rp_drain(RP_TARGET x, RP_TARGET y, RP_TARGET z, RP_AND_FOURTH(RP_TARGET)
                     read_only image2d_t cells, int8 placement, int pitch, int border_x, int border_y) {
  RP_FIND_CELL;
  const bool is_missing = rp_is_near_edge(item, placement, (int2)(border_x, border_y));
  const float4 cell = is_missing ? (float4)(NAN) : read_imagef(cells, rp_nearest, at);
  RP_STORE(x, here, cell.x);
  RP_STORE(y, here, cell.y);
  RP_STORE(z, here, cell.z);
#if RP_CHANNELS == 4
  RP_STORE(w, here, cell.w);
#endif
}
#endif
