// A kernel on buffers with a constant table and local memory.

__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void filter(global const float* in, global float* out, int w, constant float* taps, local float* row) {
  const int l = get_local_id(0), i = get_global_id(1) * w + get_global_id(0);
  row[l + 1] = in[i];
  if (l == 0) row[0] = in[i - 1];
  if (l == 15) row[17] = in[i + 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = taps[0] * row[l] + taps[1] * row[l + 1] + taps[2] * row[l + 2];
}
