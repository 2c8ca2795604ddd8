// Access to the layers of passes. A layer that is absent or not yet written reads as missing.

#define RP_NOTHING (RP_READ(0, 0, 0, rp_here.rp_margin) * NAN)
#ifndef RP_PREFETCH  // see wide.cl
#define RP_PREFETCH(number, dx, dy, margin) (void)0
#endif
#define RP_READ_LAYER(number, dx, dy, margin) \
  (RP_PREFETCH(number, dx, dy, margin), number < rp_here.rp_ready ? RP_READ(number, dx, dy, margin) : RP_NOTHING)

#define layer(pass, number, dx, dy) rp_##pass##_layer_##number(dx, dy)
#define set_layer(number, value) ((void)(rp_result->rp_layer_##number = (value)))
