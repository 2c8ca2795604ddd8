// The prelude of a kernel in the plain form.
//
// The kernel is launched only on the cells that are wanted, with a global offset that is a multiple
// of the work-group, so no work-item stands in the halo and reads beyond the image. These
// definitions make that look like a part of one launch over the whole image.

#if RP_ONE_DIMENSION || RP_ROWS_FIRST
static inline size_t rp_global_id(uint axis) {
#if RP_ROWS_FIRST
  return get_global_id(axis < 2 ? 1 - axis : axis);
#else
  // The launch has two dimensions all the same, and its work-groups are one row high.
  return axis == 0 ? get_global_id(1) * RP_FRAME_WIDTH + get_global_id(0) : 0;
#endif
}
#undef get_global_id
#define get_global_id(axis) rp_global_id(axis)
#endif

static inline size_t rp_group_id(uint axis) { return get_global_id(axis) / get_local_size(axis); }

#undef get_group_id
#undef get_global_offset
#define get_group_id(axis) rp_group_id(axis)
#define get_global_offset(axis) ((size_t)0)

#ifdef RP_FRAME_WIDTH

static inline size_t rp_global_size(uint axis) {
  if (RP_ONE_DIMENSION) return axis == 0 ? (size_t)RP_FRAME_WIDTH * RP_FRAME_HEIGHT : 1;
  return axis > 1 ? 1 : axis == RP_ROWS_FIRST ? RP_FRAME_WIDTH : RP_FRAME_HEIGHT;
}
static inline size_t rp_num_groups(uint axis) {
  return (rp_global_size(axis) + get_local_size(axis) - 1) / get_local_size(axis);
}

#undef get_global_size
#undef get_num_groups
#define get_global_size(axis) rp_global_size(axis)
#define get_num_groups(axis) rp_num_groups(axis)

#endif
