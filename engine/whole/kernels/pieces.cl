// The pieces of regions that are connected within a tile: see region_map.hpp. A piece is known by
// its first cell in row order, its root.

#define is_like(next) (rank_of(values[next]) == rank_of(values[cell]))

// The two earlier neighbours through which a cell can join its piece, or NONE. The second is left
// out where it must be connected to the first by other cells.
INLINE int2 earlier_links(TILE, int is_diagonal, global const value* values, int cell) {
  const int up = cell - PITCH;
  const int first = is_like(up) ? up : (is_diagonal & is_like(up + 1)) ? up + 1 : NONE;
  const int second = is_like(cell - 1) ? cell - 1 : (is_diagonal & is_like(up - 1)) ? up - 1 : NONE;
  const int are_connected = (first == up) & (is_diagonal | is_like(up - 1));
  return (int2)(first == NONE ? second : first, first == NONE || are_connected ? NONE : second);
}

kernel void link_equals(TILE, int is_diagonal, global const value* restrict values, global int* restrict links,
                        global int* restrict other_links) {
  for_each_cell(cell) {
    const int2 earlier = earlier_links(tile, is_diagonal, values, cell);
    links[cell] = is_missing(values[cell]) ? NONE : earlier.x == NONE ? cell : earlier.x;
    other_links[cell] = is_missing(values[cell]) ? NONE : earlier.y;
  }
}

// Union-find: climbs from the later of two cells, and hangs it under the earlier once it is a root.
kernel void join_pieces(TILE, global const int* other_links, global int* links, AGAIN) {
  for_each_cell(cell) {
    if (other_links[cell] == NONE) continue;
    int later = cell, earlier = other_links[cell];
    for (int round = 0; later != earlier; ++round) {
      if (round == MOST_ROUNDS) {
        again();
        break;
      }
      const int parent = compare_exchange(&links[later], later, earlier);
      if (parent == later) break;
      const int above = fetch(&links[parent]);
      fetch_min(&links[later], above);
      later = max(above, earlier);
      earlier = min(above, earlier);
    }
  }
}

// Each cell's place in the row order of the raster.
kernel void rank_cells(TILE, long corner, long raster_width, global count* places) {
  for_each_cell(cell) places[cell] = corner + y * raster_width + x;
}

#define REGIONS global const count *sizes, global const count *firsts

// The larger region wins; a tie goes to the first in row order.
INLINE void offer_neighbour(REGIONS, int neighbour, global int* largest) {
  for (int known = NONE, seen; (seen = compare_exchange(largest, known, neighbour)) != known; known = seen) {
    if (sizes[seen] != sizes[neighbour] ? sizes[seen] > sizes[neighbour] : firsts[seen] <= firsts[neighbour]) return;
  }
}

kernel void find_largest_neighbours(TILE, int is_diagonal, long least_size, global const int* roots, REGIONS,
                                    global int* largest) {
  for_each_cell(cell) {
    const int root = roots[cell];
    if (root == NONE || sizes[root] >= least_size) continue;
    int best = NONE;
    count most = 0, earliest = 0;
    for_each_neighbour(k) {
      if (!is_diagonal && (k == 0 || k == 2 || k == 5 || k == 7)) continue;
      const int other = roots[cell + step_to(k)] == NONE ? root : roots[cell + step_to(k)];
      const count size = sizes[other], first = firsts[other];
      const int wins = (other != root) & ((size > most) | ((size == most) & (first < earliest)));
      best = wins ? other : best;
      most = wins ? size : most;
      earliest = wins ? first : earliest;
    }
    if (best != NONE) offer_neighbour(sizes, firsts, best, &largest[root]);
  }
}

// Links each cell to its piece's largest neighbour, or else to its root. A chain that ends at a
// large region takes its value, the verdict.
kernel void link_to_neighbours(TILE, long least_size, global const value* values, global const int* roots,
                               global const count* sizes, global const int* largest, global int* links,
                               global value* verdicts) {
  for_each_cell(cell) {
    const int root = roots[cell];
    links[cell] = root == NONE || largest[root] == NONE ? root : largest[root];
    verdicts[cell] = root == cell && sizes[cell] >= least_size ? values[cell] : MISSING;
  }
}

kernel void take_verdicts(TILE, global const int* lasts, global const value* verdicts, global value* values) {
  for_each_cell(cell) {
    if (lasts[cell] == NONE) continue;
    const value taken = is_missing(verdicts[lasts[cell]]) ? values[cell] : verdicts[lasts[cell]];
    values[cell] = rank_of(taken) == 0 ? 0 : taken;
  }
}
