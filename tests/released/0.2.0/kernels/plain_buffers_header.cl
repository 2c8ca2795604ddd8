//! rasterproc 1
//! about  A kernel on buffers with a header, which declares a global pointer as a matrix.
//! input  dem "Elevation"
//! output weighted float32 unit_of dem "The cell and the one below"
//! param  taps matrix "Two weights"
//! halo   0, 1

kernel void weigh(global const float* dem, global const float* taps, global float* weighted, int cols) {
  const int i = get_global_id(1) * cols + get_global_id(0);
  weighted[i] = taps[0] * dem[i] + taps[1] * dem[i + cols];
}
