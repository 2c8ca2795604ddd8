//! rasterproc 1
//! about  The plain form with a header, two inputs and two outputs.
//! input  dem "Elevation"
//! input  cover "Classes"
//! output rise float32 unit_of dem "Toward the far corner"
//! output high int16 nodata -1 "The class, written only where the ground is high"
//! param  gain float = 2 in [0, 10] "An argument"
//! param  level int = 50 "No argument, so a constant"
//! halo   2, 1
//! edge   clamp

constant sampler_t nearest = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void both(read_only image2d_t dem, read_only image2d_t cover, write_only image2d_t rise,
                 write_only image2d_t high, float gain) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  const float here = read_imagef(dem, nearest, p).x;
  const float there = read_imagef(dem, nearest, p + (int2)(HALO_X, HALO_Y)).x;
  write_imagef(rise, p, (float4)(gain * (there - here)));
  if (here > level) write_imagef(high, p, read_imagef(cover, nearest, p));
}
