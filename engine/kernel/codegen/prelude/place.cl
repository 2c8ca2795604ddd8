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
// The steps on the ground along a row and down a column, which change evenly up to the next node.
typedef struct {
  real at_node[4], per_column[4];
  int node_column, end_column;
} rp_axes;

static inline __attribute__((always_inline)) rp_axes rp_axes_at(global const real* table, int column, int row) {
  const int step = 1 << ((global const int*)table)[3];
  rp_axes axes;
  axes.node_column = column & -step;
  axes.end_column = axes.node_column + step;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    axes.at_node[i] = rp_place_at(table, axes.node_column, row, rp_right + i);
    axes.per_column[i] = (rp_place_at(table, axes.end_column, row, rp_right + i) - axes.at_node[i]) * (1 / (real)step);
  }
  return axes;
}

// Gives a place the true directions of its axes, and returns its cell's true size.
static inline __attribute__((always_inline)) real2 rp_true_ground(const rp_axes* axes, rp_place* here) {
  const real columns = here->rp_column - axes->node_column;
#define RP_AXIS(i) (columns > 0 ? axes->at_node[i] + axes->per_column[i] * columns : axes->at_node[i])
  const real right_x = RP_AXIS(0), right_y = RP_AXIS(1), down_x = RP_AXIS(2), down_y = RP_AXIS(3);
  const real width = sqrt(right_x * right_x + right_y * right_y), height = sqrt(down_x * down_x + down_y * down_y);
  const real per_area = 1 / (width * height), per_width = height * per_area, per_height = width * per_area;
  here->rp_grid_right = (real2)(right_x * per_width, right_y * per_width);
  here->rp_grid_down = (real2)(down_x * per_height, down_y * per_height);
  return (real2)(width * RP_SIZE_FACTOR, height * RP_SIZE_FACTOR);
}
#endif
