// Support for functions that take BLOCK, whose workers compute a square of cells together.
//
// The engine defines RP_WORKS_ALONE as 0 or 1.

#if RP_IMAGES
#define RP_BLOCK_TARGET RP_TARGET
#else
#define RP_BLOCK_TARGET global real*
#endif

#define BLOCK                                                                                     \
  PIXEL, RP_BLOCK_TARGET rp_target, const int2 block_size, const int worker, const int workers, \
      global uint *scratch, local uint *shared
#define BLOCK_ARGS PIXEL_ARGS, rp_target, block_size, worker, workers, scratch, shared

#if RP_WORKS_ALONE
#define RP_BLOCK_KERNEL __attribute__((reqd_work_group_size(1, 1, 1))) kernel
#define RP_WORKER 0
#define RP_WORKERS 1
#define sync_workers() ((void)0)
#else
#define RP_BLOCK_KERNEL kernel
#define RP_WORKER (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define RP_WORKERS (get_local_size(0) * get_local_size(1))
#define sync_workers() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

static inline void rp_set_cell(RP_BLOCK_TARGET to, rp_place corner, int2 size, int x, int y, real value) {
  if (x < 0 || y < 0 || x >= size.x || y >= size.y) return;
  const rp_place cell = {corner.rp_x + x, corner.rp_y + y, corner.rp_pitch,
                         corner.rp_index + y * corner.rp_pitch + x};
  RP_STORE(to, cell, value);
}

#define set_cell(x, y, value) rp_set_cell(rp_target, rp_here, block_size, x, y, value)
