//! rasterproc 1
//! about  Has parameters with the names of options that came after 0.1.0. They keep their flags.
//! input  dem "Elevation"
//! output sum real "Each parameter changes it"
//! param  stats bool
//! param  true_ground bool
//! param  self_test bool
//! param  channels int = 0
//! param  extent float = 0
//! param  as float = 0
//! param  from float = 0
//! param  name float = 0
//! param  like float = 0
//! param  dst_crs float = 0
//! param  resolution float = 0
//! param  resampling float = 0
//! param  bbox float = 0
//! param  bbox_crs float = 0
//! param  cutline float = 0
//! param  temp_dir float = 0
//! param  progress float = 0
//! param  kernel_dir float = 0
//! halo   0

real pixel(PIXEL) {
  return dem(0, 0) + stats + true_ground + self_test + channels + extent + as + from + name + like + dst_crs +
         resolution + resampling + bbox + bbox_crs + cutline + temp_dir + progress + kernel_dir;
}
