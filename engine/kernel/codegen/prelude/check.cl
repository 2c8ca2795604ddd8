// Checked reads for `--check`. Each records in `rp_reach` how far it overshoots, and is clamped.
//
// The engine defines RP_HALO, an int2, RP_RECORD, which pair of numbers in `rp_reach` is this
// kernel's, and for a plain kernel RP_SHARES_READS and RP_INTERPOLATES as 0 or 1.

// Clamps an offset to `allowed`, which is less than the halo if several passes share the halo.
static inline int2 rp_checked_offset(int2 offset, int2 allowed, global int* rp_reach) {
  const int2 distance = convert_int2_sat(abs(offset));
  const int2 needed = add_sat(distance, RP_HALO - allowed);
  if (distance.x > allowed.x) atomic_max(rp_reach + 2 * RP_RECORD, needed.x);
  if (distance.y > allowed.y) atomic_max(rp_reach + 2 * RP_RECORD + 1, needed.y);
  return clamp(offset, -allowed, allowed);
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

static inline int2 rp_checked(int2 cell, global int* rp_reach) {
  const int2 reader = rp_reader_of(cell);
  return reader + rp_checked_offset(sub_sat(cell, reader), RP_HALO, rp_reach);
}

#define RP_CHECKED_READ static inline __attribute__((overloadable)) float4 rp_read_imagef

RP_CHECKED_READ(read_only image2d_t image, int2 cell, global int* rp_reach) {
  return read_imagef(image, rp_checked(cell, rp_reach));
}

RP_CHECKED_READ(read_only image2d_t image, sampler_t sampler, int2 cell, global int* rp_reach) {
  return read_imagef(image, sampler, rp_checked(cell, rp_reach));
}

// Interpolation reads the cells whose centres lie on either side of the point.
RP_CHECKED_READ(read_only image2d_t image, sampler_t sampler, float2 point, global int* rp_reach) {
  const int2 first = convert_int2_sat_rtn(RP_INTERPOLATES ? point - 0.5f : point);
  const int2 last = RP_INTERPOLATES ? convert_int2_sat_rtp(point - 0.5f) : first;
  const bool inside = all(rp_checked(first, rp_reach) == first) & all(rp_checked(last, rp_reach) == last);
  return inside ? read_imagef(image, sampler, point) : (float4)(NAN);
}

#endif
