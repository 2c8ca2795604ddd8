// Counts the steps across a tile's flats: see flow_direction.cpp.

#define CLOSED 0  // The steps of a cell that is on no flat.
#define UNREACHED INT_MAX

#define NO_CODE 255
#define is_flat(kind) ((kind) == 1 || (kind) == 2)

// There are two searches: from the exits, and from beside higher ground. Each has a half of the
// planes `steps` and `queue`, which are twice as long as others.
#define EXITS 0

// How far a search has come. Its queue has the cells in the order of their steps.
typedef struct {
  int tail;       // The length of the queue.
  int head;       // The first cell whose neighbours are yet to be reached.
  int level_end;  // The first cell that has more than `level` steps.
  int level;
  int next_seed, seed_count;
} Search;

// An entry of the queue says which neighbour of the last cell it is, or else UNLED.
#define UNLED 8
#define entry_for(cell, k) ((cell) << 4 | (k))

kernel void begin_searches(int length, int has_sources, global const uchar* restrict codes,
                           global const uchar* restrict kinds, global int* restrict steps, global int* restrict queue,
                           global Search* restrict searches) {
  for (int origin = 0; origin < 2; ++origin, steps += length, queue += length) {
    for_each(cell, length) {
      const int is_source = has_sources & (origin == EXITS ? codes[cell] > 0 : kinds[cell] == 2);
      steps[cell] = !is_flat(kinds[cell]) ? CLOSED : is_source ? 1 : UNREACHED;
    }
    if (!has_sources) continue;
    for_each(cell, length) {
      if (steps[cell] == 1) queue[fetch_add(&searches[origin].tail, 1)] = entry_for(cell, UNLED);
    }
  }
}

#ifdef SERIAL
#define CELLS_PER_ITEM 1
#define is_worth_trying(entry, k) true
#define next_of(counter) (counter)++
#else
#define CELLS_PER_ITEM 4
// Atomic functions are what limits a GPU, so it leaves out the cells that are beside the last one too.
constant uchar new_neighbours[9] = {0x2f, 0x07, 0x97, 0x29, 0x94, 0xe9, 0xe0, 0xf4, 0xff};
#define is_worth_trying(entry, k) (new_neighbours[(entry) & 15] >> (k) & 1)
#define next_of(counter) atomic_inc(&(counter))
#endif

// Breadth-first searches, by one work-group each. Seeds are cells on the border with the steps that
// other tiles offer them, fewest first. A round takes cells of one level, and seeds of the next.
kernel void search_flats(TILE, int length, global const int2* exit_seeds, global const int2* higher_seeds,
                         global int* all_steps, global int* queues, global Search* searches, AGAIN) {
  group_shared int tail, seeds_taken;
  for_each_group(origin, 2) {
    global const int2* seeds = origin == EXITS ? exit_seeds : higher_seeds;
    global int *steps = all_steps + origin * length, *queue = queues + origin * length;
    const int item = get_local_id(0), items = get_local_size(0);
    Search s = searches[origin];
    if (item == 0) tail = s.tail, seeds_taken = s.next_seed;
    bool is_done = false;
    for (int round = 0; round < MOST_ROUNDS / 2; ++round) {
      const int seeds_level = s.next_seed < s.seed_count ? seeds[s.next_seed].y - 1 : UNREACHED;
      is_done = s.head == s.tail && s.next_seed == s.seed_count;
      if (is_done) break;
      if (s.head == s.level_end && seeds_level > s.level) {
        s.level = s.head < s.tail ? s.level + 1 : seeds_level;
        s.level_end = s.tail;
      }
      synchronise_group();
      // All the atomic functions are called before any result is needed, so that their delays overlap.
      int entries[CELLS_PER_ITEM], before[CELLS_PER_ITEM][8];
      for_each_of(i, CELLS_PER_ITEM) entries[i] = s.head + i * items + item < s.level_end ? queue[s.head + i * items + item] : NONE;
      for_each_of(i, CELLS_PER_ITEM) for_each_neighbour(k) {
        const bool is_tried = entries[i] != NONE && is_worth_trying(entries[i], k);
        before[i][k] = is_tried ? fetch_min(&steps[(entries[i] >> 4) + step_to(k)], s.level + 1) : CLOSED;
      }
      for_each_of(i, CELLS_PER_ITEM) {
        int reached = 0;
        for_each_neighbour(k) reached |= (before[i][k] == UNREACHED) << k;
        for (; reached != 0; reached &= reached - 1)
          queue[next_of(tail)] = entry_for((entries[i] >> 4) + step_to(lowest_bit(reached)), lowest_bit(reached));
      }
      if (s.next_seed + item < s.seed_count && seeds[s.next_seed + item].y == s.level + 1) {
        const int cell = seeds[s.next_seed + item].x;
        if (fetch_min(&steps[cell], s.level + 1) == UNREACHED) queue[next_of(tail)] = entry_for(cell, UNLED);
        next_of(seeds_taken);
      }
      synchronise_group();
      s.head = min(s.head + CELLS_PER_ITEM * items, s.level_end);
      s.next_seed = seeds_taken;
      s.tail = tail;
    }
    synchronise_group();
    if (item == 0) searches[origin] = s;
    if (!is_done) again();
  }
}

// `ways` has the eight directions in the order that settles ties: a step, and its code in ESRI's.
// `numbering` takes those to the codes that are wanted.
kernel void drain_flats(TILE, int length, global const int2* ways, global const uchar* numbering, global const uchar* kinds,
                        global const int* steps, global uchar* codes, global int* stuck) {
  global const int *to_exit = steps, *from_higher = steps + length;
  for_each_cell(cell) {
    int code = codes[cell];
    if (code == 0 && is_flat(kinds[cell])) {
      long least = LONG_MAX;
      for_each_neighbour(k) {
        const int next = cell + ways[k].x;
        const long rank = 2L * to_exit[next] - (from_higher[next] == UNREACHED ? 0 : from_higher[next]);
        const int is_better = (to_exit[next] != CLOSED) & (to_exit[next] != UNREACHED) & (rank < least);
        code = is_better ? ways[k].y : code;
        least = is_better ? rank : least;
      }
      if (code == 0) fetch_add(stuck, 1);
    }
    codes[cell] = numbering[code];
  }
}
