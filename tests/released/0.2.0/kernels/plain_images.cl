// Kernels on images without a header.

// w and h are the padded tile's sides, unless they are given as parameters.
kernel void sized(read_only image2d_t in, write_only image2d_t out, sampler_t s, int w, int h) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  const float across = w == get_image_width(in) ? 0 : w, down = h == get_image_height(in) ? 0 : h;
  write_imagef(out, p, read_imagef(in, s, p) + across + 10 * down);
}

kernel void colours(read_only image2d_t in, write_only image2d_t out, sampler_t s, float gain) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  const float4 here = read_imagef(in, s, p);
  write_imagef(out, p, here.zxyw + gain * read_imagef(in, s, p + (int2)(1, 0)) + here.w);
}
