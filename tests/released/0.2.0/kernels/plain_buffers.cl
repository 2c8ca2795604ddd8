// Kernels on buffers without a header, with each way to name and to index the tile.

typedef float cell;
#define INPUT global const cell*

kernel void blur(INPUT in, global cell* out, int width, int height, float gain) {
  const int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  out[i] = gain * (in[i - 1] + 2 * in[i + 1] + 3 * in[i - width] + 4 * in[i + width]);
}

// The row comes first, and no buffer is const.
kernel void row_first(global float* in, global float* out, uint rows, uint COLS) {
  const int row = get_global_id(0), column = get_global_id(1);
  if (column >= get_global_size(1)) return;
  if (row + 1 < rows) out[row * COLS + column] = in[(row + 1) * COLS + column];
}

// One dimension, and integers.
kernel void add(global const short* a, global const short* b, global short* sum, int n) {
  const int i = get_global_id(0);
  if (i < n) sum[i] = a[i] == -1 || b[i] == -1 ? -1 : a[i] + b[i];
}
