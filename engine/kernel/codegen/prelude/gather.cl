// Copies up to eight planes into a stack, so that a kernel takes one argument however deep that is.
// stack.cl has the layout.

typedef struct {
  int rp_x, rp_y, rp_pitch;
  size_t rp_index;
} rp_place;

static inline void rp_copy_row(RP_SOURCE from, global real* stack, int8 placement, int pitch, int layer,
                               int layers) {
  const int y = placement.s1 + get_global_id(1);
  global real* to = stack + ((size_t)y * layers + layer) * pitch;
#if RP_ITEM_PER_ROW
  for (size_t x = placement.s0; x < placement.s0 + placement.s4; ++x) {
#else
  const size_t x = placement.s0 + get_global_id(0);
  {
#endif
    const rp_place here = {x, y, pitch, y * pitch + x};
    to[x] = RP_LOAD(from, here, 0, 0);
  }
}

#define RP_EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define RP_PLANE(number) , RP_SOURCE plane_##number
#define RP_COPY(number) \
  if (number < count) rp_copy_row(plane_##number, stack, placement, pitch, first + number, layers);

RP_KERNEL void rp_gather(global real* stack, const int8 placement, const int pitch, const int first,
                         const int count, const int layers RP_EACH(RP_PLANE)) {
  RP_EACH(RP_COPY)
}
