// Interpolates in the table of places, which raster/places.cpp fills. Its head has the first node's
// column and row, the nodes in a row, and the binary logarithm of their step. Then come, as reals,
// the geotransform from 8 on, and the nodes from 256 on.

enum { rp_latitude, rp_longitude_cosine, rp_longitude_sine, rp_north_x, rp_north_y, rp_right, rp_down = 7, rp_per_node = 9 };

// A node beside the cell may be off the globe, and then must not count with a share of 0.
static inline real rp_between(real from, real to, real share) { return share > 0 ? from + (to - from) * share : from; }

static inline real rp_place_at(global const real* table, int column, int row, int field) {
  global const int* head = (global const int*)table;
  const int shift = head[3], step = 1 << shift, row_entries = head[2] * rp_per_node;
  global const real* node = table + 256 + ((row >> shift) - head[1]) * row_entries + ((column >> shift) - head[0]) * rp_per_node + field;
  const real across = (real)(column & (step - 1)) / step, down = (real)(row & (step - 1)) / step;
  return rp_between(rp_between(node[0], node[rp_per_node], across),
                    rp_between(node[row_entries], node[row_entries + rp_per_node], across), down);
}

#if RP_TRUE_GROUND
// Gives a place the true directions of its axes, and returns its cell's true size.
static inline real2 rp_true_ground(global const real* table, rp_place* here) {
  const int x = here->rp_column, y = here->rp_row;
  const real2 right = (real2)(rp_place_at(table, x, y, rp_right), rp_place_at(table, x, y, rp_right + 1));
  const real2 down = (real2)(rp_place_at(table, x, y, rp_down), rp_place_at(table, x, y, rp_down + 1));
  const real2 size = (real2)(sqrt(right.x * right.x + right.y * right.y), sqrt(down.x * down.x + down.y * down.y));
  here->rp_grid_right = right / size.x;
  here->rp_grid_down = down / size.y;
  return size * RP_SIZE_FACTOR;
}
#endif
