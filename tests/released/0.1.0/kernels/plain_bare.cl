// The plain form without a header. It has two kernel functions, so it needs an entry.

constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

typedef float factor;
#define SOURCE __read_only image2d_t
#define HAS_BIAS

__attribute__((work_group_size_hint(8, 8, 1)))
kernel void rise(SOURCE in, write_only image2d_t out, factor gain,
#ifdef HAS_BIAS
                 int bias,
#endif
                 uint times, int width, int height) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x >= width || p.y >= height) return;
  const float step = read_imagef(in, nearest, p + (int2)(2, 1)).x - read_imagef(in, nearest, p).x;
  write_imagef(out, p, (float4)(gain * step * times + bias));
}

// Passes each cell through local memory, and finds its place by its work-group.
__attribute__((reqd_work_group_size(4, 2, 1)))
__kernel void staged(read_only image2d_t in, write_only image2d_t out) {
  local float cells[2][5];
  const int x = get_local_id(0), y = get_local_id(1);
  const int2 p = (int2)(get_group_id(0) * get_local_size(0) + x, get_group_id(1) * get_local_size(1) + y);
  cells[y][x] = read_imagef(in, nearest, p).x;
  if (x == 3) cells[y][4] = read_imagef(in, nearest, p + (int2)(1, 0)).x;
  barrier(CLK_LOCAL_MEM_FENCE);
  write_imagef(out, p, (float4)(cells[y][x + 1] - cells[y][x]));
}
