//! rasterproc 1
//! about  Has passes that compute a block at a time.
//! input  dem "Elevation"
//! output count real "The cells of the row's window that are above the height"
//! output staged real "A neighbour and the cell's place, handed on between workers"
//! param  height float = 50 "The height"
//! param  radius int = 2 "How far the window reaches"
//! let    side int = 8
//! pass   counted block 256 halo radius, 0
//! pass   handed block side scratch side * side shared side halo 0, 1
//! halo   radius, 1

int is_above(BLOCK, int x, int y) { return dem(x, y) > height; }

void make_counted(BLOCK) {
  for (int y = worker; y < block_size.y; y += workers) {
    int count = 0;
    for (int x = -radius; x < radius; ++x) count += is_above(BLOCK_ARGS, x, y);
    for (int x = 0; x < block_size.x; ++x) {
      count += is_above(BLOCK_ARGS, x + radius, y);
      set_cell(x, y, count);
      count -= is_above(BLOCK_ARGS, x - radius, y);
    }
  }
}

void make_handed(BLOCK) {
  const int cells = block_size.x * block_size.y;
  for (int i = worker; i < cells; i += workers) scratch[i] = as_uint((float)dem(i % block_size.x, i / block_size.x + 1));
  for (int x = worker; x < block_size.x; x += workers) shared[x] = position.x + x;
  sync_workers();
  for (int i = cells - 1 - worker; i >= 0; i -= workers) {
    const int x = i % block_size.x;
    set_cell(x, i / block_size.x, as_float(scratch[i]) + cell_size.x * (int)shared[x]);
  }
}

real pixel(PIXEL) {
  set_output(staged, handed(0, 0));
  return counted(0, 0);
}
