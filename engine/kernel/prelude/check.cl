// For --check: reads that note in `rp_reach` how far beyond the halo they go, and then stay inside.
//
// The engine defines RP_HALO, an int2, and for a plain kernel RP_SHARES_READS as 0 or 1.

static inline int2 rp_checked_offset(int2 offset, global int* rp_reach) {
  const int2 distance = convert_int2_sat(abs(offset));
  if (distance.x > RP_HALO.x) atomic_max(rp_reach, distance.x);
  if (distance.y > RP_HALO.y) atomic_max(rp_reach + 1, distance.y);
  return clamp(offset, -RP_HALO, RP_HALO);
}

#ifdef RP_SHARES_READS

// The cell nearest to `cell` on whose behalf this work-item may read: its own, or where reads are
// shared through local memory, any of its group's.
static inline int2 rp_reader_of(int2 cell) {
  const int2 own = (int2)(get_global_id(0), get_global_id(1));
  const int2 first = own - (int2)(get_local_id(0), get_local_id(1));
  const int2 last = first + (int2)(get_local_size(0), get_local_size(1)) - 1;
  return RP_SHARES_READS ? clamp(cell, first, last) : own;
}

static inline __attribute__((overloadable)) int2 rp_checked(int2 cell, global int* rp_reach) {
  const int2 reader = rp_reader_of(cell);
  return reader + rp_checked_offset(sub_sat(cell, reader), rp_reach);
}

static inline __attribute__((overloadable)) float2 rp_checked(float2 point, global int* rp_reach) {
  const int2 cell = convert_int2_sat_rtn(point);
  return point + convert_float2(rp_checked(cell, rp_reach) - cell);
}

#endif
