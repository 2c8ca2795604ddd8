// Redirects reads far outside a small raster to nearer cells with the same values: see fold_halo.

// The offset from the cell `from` to the one between `low` and `high` that stands for `offset`.
static inline int rp_folded(int from, int offset, int low, int high, int period) {
  const int excess = from + offset - clamp(from + offset, low, high);
  if (period == 0) return offset - excess;
  return offset - (excess + (excess > 0 ? period - 1 : 1 - period)) / period * period;
}
