// The entry point that calls a function of a kernel for each block. It is emitted once per pass.
//
// The engine defines RP_SIDE, RP_SCRATCH_WORDS and RP_SHARED_WORDS, and as for entry.cl RP_ENTRY,
// RP_FUNCTION, RP_READY and RP_MARGIN.

static inline __attribute__((always_inline)) void RP_FUNCTION(BLOCK);

RP_BLOCK_KERNEL void RP_ENTRY(RP_FLOATS(RP_FLOAT_RECEIVED) RP_TABLES(RP_TABLE_RECEIVED)
                                  global const real* restrict cell_sizes,
                              RP_PLANES(RP_PLANE_RECEIVED) RP_TARGET target, const int8 placement,
                              const int pitch, global uint* restrict scratch RP_IF_CHECKED(global int* reach)) {
  local uint shared[RP_SHARED_WORDS];
  const int2 blocks = (placement.s45 + RP_SIDE - 1) / RP_SIDE;
  // Each group keeps its own scratch memory, and takes one block after another.
  for (int block = get_group_id(0); block < blocks.x * blocks.y; block += get_num_groups(0)) {
    const int2 start = (int2)(block % blocks.x, block / blocks.x) * RP_SIDE;
    const int2 size = min(placement.s45 - start, (int2)RP_SIDE);
    const int2 position = placement.s23 + start;
    const int x = placement.s0 + start.x, y = placement.s1 + start.y;
    rp_place corner = {x, y, pitch, y * pitch + x, RP_READY, position.x,
                             position.y RP_IF_CHECKED(RP_MARGIN) RP_IF_CHECKED(reach) RP_IF_CHECKED(size - 1)};
#if RP_TRUE_GROUND
    const real2 cell_size = rp_true_ground(rp_table_rp_places_table, &corner);
#else
    const real2 cell_size = (real2)(cell_sizes[2 * y], cell_sizes[2 * y + 1]) * RP_SIZE_FACTOR;
#endif
    rp_results unused;
    RP_FUNCTION(RP_PLANES(RP_PLANE_PASSED) RP_FLOATS(RP_FLOAT_GIVEN) RP_TABLES(RP_TABLE_GIVEN) corner, &unused,
                cell_size, position, placement.s67, target, size,
                RP_WORKER, RP_WORKERS, scratch + get_group_id(0) * RP_SCRATCH_WORDS, shared);
    sync_workers();
  }
}
