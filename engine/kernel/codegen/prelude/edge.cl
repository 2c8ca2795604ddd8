// Applies the edge rule between two steps of a chain, as raster/edges.cpp does on the host.

enum { rp_nodata, rp_clamp, rp_mirror };

typedef struct {
  int rp_x, rp_y, rp_pitch;
  size_t rp_index;
} rp_place;

// The cell in [0, length) that stands in for the one at `at`.
static inline int rp_stand_in(int at, int length, int edge) {
  if (at >= 0 && at < length) return at;
  if (edge != rp_mirror || length == 1) return at < 0 ? 0 : length - 1;
  const uint period = 2 * (uint)(length - 1);
  const uint folded = abs(at) % period;
  return folded < length ? folded : period - folded;
}

RP_KERNEL void rp_edge(RP_RECEIVED from, RP_TARGET to, const int8 placement, const int pitch, const int edge,
                       const int wraps) {
  const int row = get_global_id(1);
  if (row >= placement.s5) return;
  const int y = placement.s3 + row;
  const int dy = rp_stand_in(y, placement.s7, edge) - y;
#if RP_ITEM_PER_ROW
  for (int column = 0; column < placement.s4; ++column) {
#else
  const int column = get_global_id(0);
  if (column < placement.s4) {
#endif
    const int x = placement.s2 + column;
    const int dx = wraps ? 0 : rp_stand_in(x, placement.s6, edge) - x;
    const int2 at = placement.s01 + (int2)(column, row);
    const rp_place here = {at.x, at.y, pitch, at.y * pitch + at.x};
    const real value = RP_LOAD(from, here, dx, dy);
    const bool is_there = (fabs(value) < INFINITY) & (edge != rp_nodata | (dx | dy) == 0);
    RP_STORE(to, here, is_there ? value : NAN);
  }
}

#if !RP_IMAGES

RP_KERNEL void rp_outside(global real* plane, const int8 placement, const int pitch, const int edge, const int wraps) {
  const int row = get_global_id(1);
  if (row >= placement.s5) return;
  const int y = placement.s3 + row;
  const int dy = rp_stand_in(y, placement.s7, edge) - y;
#if RP_ITEM_PER_ROW
  const int first = 0, end = placement.s4;
#else
  const int first = get_global_id(0), end = min(first + 1, placement.s4);
#endif
  for (int column = first; column < end; ++column) {
    const int x = placement.s2 + column;
    const int dx = wraps ? 0 : rp_stand_in(x, placement.s6, edge) - x;
    global real* const cell = plane + (placement.s1 + row) * pitch + placement.s0 + column;
    if ((dx | dy) != 0) *cell = edge == rp_nodata ? NAN : cell[dy * pitch + dx];
    else column = wraps ? end : placement.s6 - placement.s2 - 1;  // on to the raster's other side
  }
}

#endif
