// Finds each cell's nearest target: see distance.cpp. The host then measures the way to it.

#define TARGET 1

// As metrics.hpp describes it.
typedef struct {
  long down, across;
  long turn, key_bits;
} Metric;

#define TABLES global const long2 *rows, global const widest_real *cosines, global const widest_real *haversines

// A target that is the nearest to one column from the key `start` on, until the next site's.
typedef struct {
  long start;
  int row, columns;
} Site;

// How far apart two columns are the shorter way round, in 65,536ths of a column.
INLINE long way_across(Metric metric, int columns) {
  const long way = (long)columns << 16;
  return min(way, (long)abs(metric.turn - way));
}

// Gives each cell how many columns away its row's nearest target is, the leftmost of a tie, or NONE.
// `beyond` has for each row the columns of the nearest outside the tile, to the left and right. If
// `has_values`, each cell also takes that target's value, for which the ring has those outside.
kernel void find_nearest_in_rows(TILE, int first_column, Metric metric, global const uchar* kinds,
                                 global const int2* beyond, global int* columns, int has_values, global value* values) {
  for_each(y, tile.s1) {
    const int first = cell_at(0, y), after = first + tile.s0;
    int left = first - 1, right = after;
    for (int cell = first; cell < after; ++cell) columns[cell] = left = kinds[cell] == TARGET ? cell : left;
    for (int cell = after - 1; cell >= first; --cell) {
      right = kinds[cell] == TARGET ? cell : right;
      left = columns[cell];
      const int own = cell - first + first_column;
      const int one = left < first ? beyond[y].x : own + left - cell;
      const int other = right == after ? beyond[y].y : own + right - cell;
      const long lead = way_across(metric, abs(one - own)) - way_across(metric, abs(other - own));
      const int takes_right = (lead > 0) | ((lead == 0) & (other < one));
      columns[cell] = one == NONE ? NONE : (int)abs((takes_right ? other : one) - own);
      if (has_values) values[cell] = values[takes_right ? right : left];
    }
  }
}

// The least key at which `later` is the nearer.
INLINE long parting_key(Metric metric, TABLES, Site earlier, Site later) {
  if (metric.down != 0) {
    const long a = way_across(metric, earlier.columns) >> 16, b = way_across(metric, later.columns) >> 16;
    const long apart = metric.down * (later.row - earlier.row);
    const long excess = apart * ((long)later.row + earlier.row) + metric.across * (b * b - a * a);
    return excess < 0 ? 0 : excess / (2 * apart) + 1;
  }
  // Where the two haversines are equal, the tangent is a mean of the rows' own and a term for the
  // columns. It is taken from the row that is further from a pole, so that a float serves.
  const long2 a = rows[earlier.row], b = rows[later.row];
  const widest_real cos_a = cosines[earlier.row], cos_b = cosines[later.row];
  const widest_real lead = cos_b * haversines[later.columns] - cos_a * haversines[earlier.columns];
  const widest_real to_mean = (widest_real)(b.x - a.x) * (cos_a > cos_b ? cos_b : -cos_a) / (cos_a + cos_b);
  const widest_real offset = to_mean + lead / ((widest_real)(b.y - a.y) * 0x1p-62f) * (1L << metric.key_bits);
  return (cos_a > cos_b ? a.x : b.x) + (long)clamp(offset, (widest_real)-0x1p62f, (widest_real)0x1p62f) + 1;
}

// Adds a tile's rows to each column's stack of sites. `states` has the stack's height, and the next row.
kernel void add_sites(TILE, int first_row, int raster_rows, Metric metric, TABLES, global const int* columns,
                      int has_values, global const value* values, global int2* states, global Site* stacks,
                      global value* stacked_values, AGAIN) {
  for_each(x, tile.s0) {
    const long bottom = (long)x * raster_rows, first_key = rows[0].x, last_key = rows[raster_rows - 1].x;
    int height = states[x].x, row = states[x].y;
    for (int round = 0; row < first_row + tile.s1 && round < MOST_ROUNDS; ++round) {
      const int cell = cell_at(x, row - first_row);
      Site site = {first_key, row, columns[cell]};
      if (site.columns != NONE && height > 0) {
        const Site top = stacks[bottom + height - 1];
        site.start = parting_key(metric, rows, cosines, haversines, top, site);
        if (site.start <= top.start) {
          --height;
          continue;
        }
      }
      ++row;
      if (site.columns == NONE || site.start > last_key) continue;
      if (has_values) stacked_values[bottom + height] = values[cell];
      stacks[bottom + height++] = site;
    }
    states[x] = (int2)(height, row);
    if (row < first_row + tile.s1) again();
  }
}

// Gives each cell of a tile its site's row and columns. `states` has the site so far, and the next row.
kernel void read_sites(TILE, int first_row, int raster_rows, global const long2* rows, global const int2* heights,
                       global const Site* stacks, global const value* stacked_values, global int2* states,
                       global int2* nearest, int has_values, global value* values, AGAIN) {
  for_each(x, tile.s0) {
    const long bottom = (long)x * raster_rows;
    const int height = heights[x].x;
    int site = states[x].x, row = states[x].y;
    for (int round = 0; row < first_row + tile.s1 && round < MOST_ROUNDS; ++round) {
      if (site + 1 < height && stacks[bottom + site + 1].start <= rows[row].x) {
        ++site;
        continue;
      }
      const int cell = cell_at(x, row++ - first_row);
      nearest[cell] = height == 0 ? (int2)NONE : (int2)(stacks[bottom + site].row, stacks[bottom + site].columns);
      if (has_values) values[cell] = height == 0 ? MISSING : stacked_values[bottom + site];
    }
    states[x] = (int2)(site, row);
    if (row < first_row + tile.s1) again();
  }
}
