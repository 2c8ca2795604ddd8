// Fills a tile as if its whole border drained: see filling.cpp.
//
// Each cell descends to a pit, whose catchment it is in. Catchments are then joined into lakes by
// Boruvka's rounds, in which each lake takes its lowest pass. The ring is endlessly high.

#define SEA 0           // The catchment of missing cells, of their neighbours and of sinks.
#define INLAND INT_MAX  // The label of a catchment that does not reach the border.

// A pass leads from a cell down to a neighbour in another catchment, and is as high as the cell.
#define top_of(pass) ((pass) >> 3)
#define foot_of(pass) (top_of(pass) + step_to((pass)&7))

// Links each cell to the lowest of it and its neighbours, the first of a tie.
kernel void descend(TILE, global const value* restrict heights, global int* restrict links) {
  for_each_cell(cell) {
    int lowest = cell;
    value least = rank_of(heights[cell]);
    int is_outlet = is_missing(heights[cell]);
    for_each_neighbour(k) {
      const int next = cell + step_to(k);
      const value height = rank_of(heights[next]);
      const int is_lower = (height < least) | ((height == least) & (next < lowest));
      lowest = is_lower ? next : lowest;
      least = is_lower ? height : least;
      is_outlet |= is_missing(heights[next]);
    }
    links[cell] = is_outlet ? ~SEA : lowest;
  }
}

// A pit's link becomes the complement of its catchment's number.
kernel void number_pits(TILE, global int* links, global int* catchments_so_far) {
  for_each_cell(cell) {
    if (links[cell] == cell) links[cell] = ~fetch_add(catchments_so_far, 1);
  }
}

// Gives each cell a bit for each of its passes, but for one that leads where the last does.
kernel void find_passes(TILE, global const value* restrict heights, global const int* restrict pits,
                        global uchar* restrict passes) {
  for_each_cell(cell) {
    int found = 0, last = pits[cell];
    for_each_neighbour(k) {
      const int next = cell + step_to(k);
      const value height = rank_of(heights[next]), own_height = rank_of(heights[cell]);
      const int is_lower = k < 4 ? height <= own_height : height < own_height;
      const int is_pass = is_lower & (pits[next] != pits[cell]) & (pits[next] != last);
      found |= is_pass << k;
      last = is_pass ? pits[next] : last;
    }
    passes[cell] = is_missing(heights[cell]) ? 0 : found;
  }
}

kernel void begin_lakes(int catchments, global int* lakes, global int* labels,
                        global value* levels) {
  for_each(catchment, catchments) {
    lakes[catchment] = catchment;
    labels[catchment] = catchment == SEA ? SEA : INLAND;
    levels[catchment] = ENDLESS | ~MAGNITUDE;
  }
}

// Labels each catchment on the border by its first cell there, from 1.
kernel void label_shores(int length, global const int* border, global const int* pits,
                         global int* labels) {
  for_each(i, length) fetch_min(&labels[~pits[border[i]]], i + 1);
}

INLINE void offer_pass(global const value* heights, int pass, global int* lowest) {
  const value height = rank_of(heights[top_of(pass)]);
  for (int known = NONE, seen; (seen = compare_exchange(lowest, known, pass)) != known;
       known = seen) {
    const value other = rank_of(heights[top_of(seen)]);
    if (other < height || (other == height && seen < pass)) return;
  }
}

// Finds the lowest pass of each lake whose label is at least `least_label`, and drops the passes
// that lie within a lake. An item has the passes of eight cells.
kernel void find_lowest_passes(TILE, int length, int least_label, global const value* heights,
                               global const int* pits, global const int* lakes,
                               global const int* labels, global ulong* passes, global int* lowest) {
  for_each(i, length) {
    for (ulong left = passes[i]; left != 0; left &= left - 1) {
      const int pass = 64 * i + lowest_bit(left);
      const int one = lakes[~pits[top_of(pass)]], other = lakes[~pits[foot_of(pass)]];
      if (one == other) {
        passes[i] &= ~(left & -left);
        continue;
      }
      if (labels[one] >= least_label) offer_pass(heights, pass, &lowest[one]);
      if (labels[other] >= least_label) offer_pass(heights, pass, &lowest[other]);
    }
  }
}

// Where a catchment links to once each lake has joined the one beyond its lowest pass. Of two lakes
// that have chosen each other, the first stays.
INLINE int joined_link(TILE, int catchment, global const int* pits, global const int* lakes,
                       global const int* lowest) {
  const int pass = lowest[catchment];
  if (pass == NONE) return lakes[catchment];
  const int beyond = lakes[~pits[top_of(pass)]] + lakes[~pits[foot_of(pass)]] - catchment;
  return lowest[beyond] == pass ? min(catchment, beyond) : beyond;
}

// Each inland lake rises to its lowest pass.
kernel void overflow(TILE, int catchments, global const value* heights, global const int* pits,
                     global const int* lakes, global const int* lowest, global int* links,
                     global value* levels, AGAIN) {
  for_each(catchment, catchments) {
    links[catchment] = joined_link(tile, catchment, pits, lakes, lowest);
    const int pass = lowest[lakes[catchment]];
    if (pass == NONE) continue;
    if (rank_of(heights[top_of(pass)]) > rank_of(levels[catchment]))
      levels[catchment] = heights[top_of(pass)];
    again();
  }
}

// No pass that is left lies below the water, so none changes its height.
kernel void flood(TILE, global const int* restrict pits, global const int* restrict labels,
                  global const value* restrict levels, global value* restrict heights,
                  global ushort* restrict cell_labels) {
  for_each_cell(cell) {
    const value level = levels[~pits[cell]], height = heights[cell];
    heights[cell] = rank_of(level) > rank_of(height) && !is_missing(height) ? level : height;
    cell_labels[cell] = labels[~pits[cell]];
  }
}

// Each lake that joins another notes the pass under its label: the height, and the labels of both
// sides.
kernel void note_saddles(TILE, int catchments, global const value* heights, global const int* pits,
                         global const int* lakes, global const int* lowest, global int* links,
                         global const int* labels, global value* saddle_heights,
                         global int* saddle_sides, AGAIN) {
  for_each(catchment, catchments) {
    const int link = links[catchment] = joined_link(tile, catchment, pits, lakes, lowest);
    const int pass = lowest[catchment], entry = labels[catchment] - 1;
    if (pass == NONE || link == catchment) continue;
    saddle_heights[entry] = heights[top_of(pass)];
    saddle_sides[2 * entry] = labels[~pits[top_of(pass)]];
    saddle_sides[2 * entry + 1] = labels[~pits[foot_of(pass)]];
    again();
  }
}
