// The paths that flow directions describe within a tile: see drainage.hpp.

// Links each cell, and those of the ring, to the next of its path or else to itself. `offsets` has
// the step for each code. A missing cell links to NONE.
kernel void link_paths(int length, global const uchar* restrict codes, global const int* restrict offsets,
                       global int* restrict links) {
  for_each(cell, length) {
    const int next = cell + offsets[codes[cell]];
    links[cell] = codes[cell] == NO_CODE ? NONE : codes[next] == NO_CODE ? cell : next;
  }
}

// Following the links has left a cell of any circle as an end, though its path goes on.
kernel void find_circle(TILE, global const uchar* codes, global const int* offsets, global const int* ends,
                        global int* found) {
  for_each_cell(cell) {
    const int end = ends[cell];
    if (end == NONE) continue;
    const int next = end + offsets[codes[end]];
    if (next != end && codes[next] != NO_CODE) fetch_min(found, end);
  }
}

#ifdef SERIAL

// Adds to each cell's total those of all cells upstream. A walk starts at each cell that has no
// donor, and goes on past a junction only if it is the last to arrive.
kernel void accumulate(TILE, int length, global const int* restrict links, global const count* restrict totals,
                       global int* restrict awaited, global count* restrict later_totals, AGAIN) {
  for_each(cell, length) {
    later_totals[cell] = totals[cell];
    awaited[cell] = INT_MAX;
  }
  for_each_cell(cell) {
    int donors = 0;
    for_each_neighbour(k) donors += links[cell + step_to(k)] == cell;
    awaited[cell] = donors;
  }
  for_each_cell(start) {
    if (awaited[start] != 0) continue;
    for (int cell = start, next; (next = links[cell]) != cell && next != NONE; cell = next) {
      later_totals[next] += later_totals[cell];
      if (--awaited[next] != 0) break;
      awaited[next] = NONE;
    }
  }
}

#else

INLINE void add_count(global count* total, count more) {
  const uint low = more, before = atomic_add((global uint*)total, low);
#ifdef WIDE_COUNTS
  atomic_add((global uint*)total + 1, (uint)(more >> 32) + (before + low < low));
#endif
}

// The same by doubling, since a walk down a long river would leave all but one work-item idle. After
// n launches a total has the cells that are fewer than 2^n steps upstream, and a link is that long.
// `later_totals` starts at 0, and `totals` ends so.
kernel void accumulate(TILE, int length, global const int* links, global count* totals, global int* later_links,
                       global count* later_totals, AGAIN) {
  for_each(cell, length) {
    const int next = links[cell] == cell ? NONE : links[cell];
    add_count(&later_totals[cell], totals[cell]);
    if (next != NONE) add_count(&later_totals[next], totals[cell]);
    totals[cell] = 0;
    const int further = next == NONE || links[next] == next ? NONE : links[next];
    later_links[cell] = further;
    if (further != NONE) again();
  }
}

#endif

kernel void count_own_cells(int length, global const int* links, global count* totals) {
  for_each(cell, length) totals[cell] = links[cell] != NONE;
}
