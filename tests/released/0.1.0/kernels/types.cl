//! rasterproc 1
//! about  An output of every type. The first has classes.
//! input  dem "Elevation"
//! param  picks bool = true "Whether overviews pick cells"
//! output zone uint8 nodata 0 "Low or high"
//! class  1 0 90 200 "low"
//! class  2 250 240 230 "high ground"
//! output as_int8 int8 nodata -128 "Saturates"
//! output as_uint16 uint16 nodata 65535 "May have classes too"
//! class  300 1 2 3 "beyond a byte"
//! output as_int16 int16 nodata -32768 ""
//! output as_uint32 uint32 nodata 0 ""
//! output as_int32 int32 nodata -1 ""
//! output as_uint64 uint64 nodata 0 ""
//! output as_int64 int64 nodata -1 ""
//! output as_float32 float32 ""
//! output as_float64 float64 ""
//! output as_real real ""
//! resample nearest if picks
//! halo   0
//! edge   nodata

real pixel(PIXEL) {
  const real height = dem(0, 0);
  set_output(as_int8, 8 * (height - 50));
  set_output(as_uint16, 300);
  set_output(as_int16, -height);
  set_output(as_uint32, height);
  set_output(as_int32, height);
  set_output(as_uint64, height);
  set_output(as_int64, height);
  set_output(as_float32, height);
  set_output(as_float64, height);
  set_output(as_real, height);
  return height < 50 ? 1 : 2;
}
