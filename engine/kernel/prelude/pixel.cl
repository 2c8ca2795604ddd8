// What stands before a kernel in the pixel form: its vocabulary, and the entry point that calls it.
//
// The engine defines RP_DOUBLE, RP_IMAGES and RP_ITEM_PER_ROW as 0 or 1, RP_FIRST_OUTPUT, and four
// lists, each a macro that applies its argument to every member:
//
//   RP_INPUTS(EACH)    EACH(number, missing_ok)
//   RP_OUTPUTS(EACH)   EACH(name), for those declared
//   RP_WRITTEN(EACH)   EACH(name), for those that have a plane
//   RP_FLOATS(EACH)    EACH(name), for the float parameters

#if RP_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#else
typedef float real;
typedef float2 real2;
#endif

// A cell of a plane is named by a handle and an `rp_place`, which all planes share.
#if RP_IMAGES

constant sampler_t rp_nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define RP_SOURCE read_only image2d_t
#define RP_TARGET write_only image2d_t
#define RP_LOAD(plane, place, dx, dy) \
  read_imagef(plane, rp_nearest, (int2)(place.rp_x + (int)(dx), place.rp_y + (int)(dy))).x
#define RP_STORE(plane, place, value) \
  write_imagef(plane, (int2)(place.rp_x, place.rp_y), (float4)(value))

#else

#define RP_SOURCE global const real* restrict
#define RP_TARGET global real* restrict
#define RP_LOAD(plane, place, dx, dy) \
  (plane + place.rp_index)[(int)(dy) * place.rp_pitch + (int)(dx)]
#define RP_STORE(plane, place, value) plane[place.rp_index] = value

#endif

typedef struct {
  int rp_x, rp_y, rp_pitch;
  size_t rp_index;
#ifdef RP_HALO
  global int* rp_reach;
#endif
} rp_place;

#define RP_FIELD(name) real rp_output_##name;
typedef struct {
  RP_OUTPUTS(RP_FIELD)
} rp_results;

// The vocabulary. Images cannot be members of a struct, so PIXEL is a list of arguments.
#define RP_INPUT_DECLARED(number, missing_ok) RP_SOURCE rp_input_##number,
#define RP_INPUT_PASSED(number, missing_ok) rp_input_##number,
#define RP_FLOAT_DECLARED(name) const real name,
#define RP_FLOAT_PASSED(name) name,

#define PIXEL                                                                        \
  RP_INPUTS(RP_INPUT_DECLARED) RP_FLOATS(RP_FLOAT_DECLARED) const rp_place rp_here, \
      rp_results *rp_result, const real2 cell_size, const int2 position, const int2 raster_size
#define PIXEL_ARGS                                      \
  RP_INPUTS(RP_INPUT_PASSED) RP_FLOATS(RP_FLOAT_PASSED) \
  rp_here, rp_result, cell_size, position, raster_size
#define set_output(name, value) ((void)(rp_result->rp_output_##name = (value)))

#ifdef RP_HALO  // see check.cl
static inline real rp_checked_load(RP_SOURCE plane, rp_place here, int dx, int dy) {
  const int2 offset = rp_checked_offset((int2)(dx, dy), here.rp_reach);
  return RP_LOAD(plane, here, offset.x, offset.y);
}
#define RP_READ(number, dx, dy) rp_checked_load(rp_input_##number, rp_here, dx, dy)
#define RP_IF_CHECKED(addition) , addition
#else
#define RP_READ(number, dx, dy) RP_LOAD(rp_input_##number, rp_here, dx, dy)
#define RP_IF_CHECKED(addition)
#endif

static inline __attribute__((always_inline)) real pixel(PIXEL);

#define RP_PLANE_DECLARED(name) RP_TARGET rp_plane_##name,
#define RP_VALUE_DECLARED(name) const real rp_value_##name,
#define RP_VALUE_PASSED(name) rp_value_##name,
#define RP_HAS_CENTRE(number, missing_ok) &(missing_ok || rp_is_number(RP_READ(number, 0, 0)))
#define RP_CLEAR(name) result.rp_output_##name = NAN;
#define RP_WRITE(name) RP_STORE(rp_plane_##name, rp_here, result.rp_output_##name);

static inline bool rp_is_number(real value) { return value == value; }

// `placement` is where the launch starts in the frame (s0, s1), where it starts in the raster
// (s2, s3), the size of its part that is wanted (s4, s5), and the raster's size (s6, s7).
#if RP_ITEM_PER_ROW
__attribute__((reqd_work_group_size(1, 1, 1)))
#endif
kernel void rp_main(RP_INPUTS(RP_INPUT_DECLARED) RP_WRITTEN(RP_PLANE_DECLARED)
                        RP_FLOATS(RP_VALUE_DECLARED) global const real* restrict cell_sizes,
                    const int8 placement, const int pitch RP_IF_CHECKED(global int* reach)) {
  const int row = get_global_id(1);
  const int y = placement.s1 + row;
  const size_t row_start = y * pitch + placement.s0;
  const real2 cell_size = (real2)(cell_sizes[2 * y], cell_sizes[2 * y + 1]);

#if RP_ITEM_PER_ROW
  const bool wanted = true;
  for (size_t column = 0; column < placement.s4; ++column) {
#else
  // Planes are padded to whole work-groups, so even an unwanted item may load its centre and store.
  const size_t column = get_global_id(0);
  const bool wanted = ((int)column < placement.s4) & (row < placement.s5);
  {
#endif
    const rp_place rp_here = {placement.s0 + (int)column, y, pitch,
                              row_start + column RP_IF_CHECKED(reach)};
    const int2 position = (int2)(placement.s2 + (int)column, placement.s3 + row);
    rp_results result;
    RP_OUTPUTS(RP_CLEAR)
    if (wanted RP_INPUTS(RP_HAS_CENTRE)) {
      result.RP_FIRST_OUTPUT = pixel(RP_INPUTS(RP_INPUT_PASSED) RP_FLOATS(RP_VALUE_PASSED) rp_here,
                                     &result, cell_size, position, placement.s67);
    }
    RP_WRITTEN(RP_WRITE)
  }
}
