//! rasterproc 1
//! about  The sum of each cell of a window times its weight. Missing if any of them is.
//! input  band "Any values"
//! output convolve real unit_of band "The weighted sum"
//! param  weights matrix "The weights as they lie on the raster, not flipped"
//! require weights_width % 2 && weights_height % 2 "the weights need a centre, so an odd number of rows and of columns (and decimals with a point)"
//! halo   (weights_width - 1) / 2, (weights_height - 1) / 2

reals pixel(PIXELS) {
  reals sum = 0;
  for (int y = 0; y < weights_height; ++y) {
    reals row = 0;
    for (int x = 0; x < weights_width; ++x) {
      row += weights[y * weights_width + x] * band(x - HALO_X, y - HALO_Y);
    }
    sum += row;
  }
  return sum;
}
