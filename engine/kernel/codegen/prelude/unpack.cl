// Copies an input from the image in which it has arrived to a buffer.

constant sampler_t rp_nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void rp_unpack(read_only image2d_t from, global float* to, const int8 placement, const int pitch) {
  const int2 at = placement.s01 + (int2)(get_global_id(0), get_global_id(1));
  to[at.y * pitch + at.x] = read_imagef(from, rp_nearest, at).x;
}
