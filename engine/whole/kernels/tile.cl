// What the kernels of all operations share.
//
// A plane has the cells of a tile, and a ring of one more cell all round. A `cell` is an index into it.

#define TILE int2 tile
#define PITCH (tile.s0 + 2)
#define cell_at(x, y) (((y) + 1) * PITCH + (x) + 1)
#define for_each_cell(cell) for_each_in(x, y, tile) for (int cell = cell_at(x, y), own = 1; own; own = 0)

// From a cell to its neighbours, in row order. Neighbour 7 - k is opposite to k.
#define step_to(k) ((((k) + ((k) > 3)) / 3 - 1) * PITCH + ((k) + ((k) > 3)) % 3 - 1)
#define for_each_neighbour(k) for_each_of(k, 8)

#define lowest_bit(bits) (int)(8 * sizeof(bits) - 1 - clz((bits) & -(bits)))

#define NONE -1

#ifdef WIDE_COUNTS
typedef ulong count;
#else
typedef uint count;
#endif

INLINE void copy_value(global const void* from, int source, global void* to, int target, int bytes) {
  if (bytes == 1) ((global char*)to)[target] = ((global const char*)from)[source];
  if (bytes == 2) ((global short*)to)[target] = ((global const short*)from)[source];
  if (bytes == 4) ((global int*)to)[target] = ((global const int*)from)[source];
  if (bytes == 8) ((global long*)to)[target] = ((global const long*)from)[source];
}

// For an index that is NONE, the result keeps what it has.
kernel void gather(int length, int bytes, global const char* plane, global const int* indices, global char* result) {
  for_each(i, length) {
    if (indices[i] != NONE) copy_value(plane, indices[i], result, i, bytes);
  }
}

kernel void scatter(int length, int bytes, global char* plane, global const int* indices, global const char* values) {
  for_each(i, length) {
    if (indices[i] != NONE) copy_value(values, i, plane, indices[i], bytes);
  }
}

// Follows each entry's links toward their end, which is negative or links to itself.
kernel void skip_links(int length, global int* links, global int* further, AGAIN) {
  for_each(start, length) {
    int end = links[start];
#ifdef SERIAL
    // Earlier entries have their ends. Halving the path shortens it for the entries to come, and
    // shrinks a circle to one entry.
    for (int entry = start; end > start && links[end] != end; end = entry <= start ? entry : links[entry]) {
      entry = links[entry] = links[end];
    }
    further[start] = end;
    end = further[(uint)end < (uint)start ? end : start];
#else
    for (int hop = 1; hop < 16 && end >= 0 && links[end] != end; ++hop) end = links[end];
    if (end >= 0 && links[end] != end) again();
#endif
    further[start] = end;
  }
}

// Counts the tile's cells by their ends. A run of cells adds its end and takes away its start. The
// result fits the low word of a count.
kernel void count_by_ends(TILE, global const int* ends, global count* counts) {
  for_each_cell(cell) {
    const int end = ends[cell];
    const int part = (((x == tile.s0 - 1) | (ends[cell + 1] != end)) ? x + 1 : 0) - (ends[cell - 1] != end ? x : 0);
#ifndef SERIAL
    if (part == 0) continue;  // a CPU would mispredict this
#endif
    if (end != NONE) fetch_add((global int*)&counts[end], part);
  }
}

// Numbers the cells that link to themselves and have no number yet, from each row's first number on.
// It leaves there the number after the row's last.
kernel void number_ends(TILE, global const int* ends, global count* rows, global count* numbers) {
  for_each(y, tile.s1) {
    count number = rows[y];
    for (int cell = cell_at(0, y); cell < cell_at(tile.s0, y); ++cell) {
      if (ends[cell] == cell && numbers[cell] == 0) numbers[cell] = number++;
    }
    rows[y] = number;
  }
}
