// Access to the layers of a stack. Its table holds a row of the frame from each layer in turn, and
// then the next row from each, so that a cell's layers lie near each other.

#define RP_LAYER(table, layers, layer) \
  (table + ((size_t)rp_here.rp_y * (layers - 1) + clamp((int)(layer), 0, (int)layers - 1)) * rp_here.rp_pitch)

#if RP_LANES > 1
#define RP_READ_STACK(table, layers, layer, dx, dy, margin) \
  rp_read(RP_LAYER(table, layers, layer), rp_here, dx, (int)(dy) * layers)
#else
static inline real rp_read_layer(global const real* layer, int layers, rp_place here, int2 offset, int2 margin) {
#ifdef RP_HALO
  offset = rp_allowed_offset(here, offset, margin);
#endif
  return (layer + here.rp_index)[(long)offset.y * layers * here.rp_pitch + offset.x];
}

#define RP_READ_STACK(table, layers, layer, dx, dy, margin) \
  rp_read_layer(RP_LAYER(table, layers, layer), layers, rp_here, (int2)((int)(dx), (int)(dy)), margin)
#endif
