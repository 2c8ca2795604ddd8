// The macros and types that a kernel in the pixel form is written with.
//
// The engine defines four lists, each a macro that applies its argument to every member:
//
//   RP_PLANES(EACH)   EACH(number), for the inputs, used kernels' outputs, and the passes' layers
//   RP_FIELDS(EACH)   EACH(name), for the outputs and the layers that a function can set
//   RP_FLOATS(EACH)   EACH(name), for the numbers that are passed at run time
//   RP_TABLES(EACH)   EACH(type, name, entries from one row's table to the next's)

#ifdef RP_HALO  // see check.cl
#define RP_IF_CHECKED(addition) , addition
#else
#define RP_IF_CHECKED(addition)
#endif

typedef struct {
  int rp_x, rp_y, rp_pitch;
  size_t rp_index;
  int rp_ready;           // the planes that earlier passes have written
  int rp_column, rp_row;  // in the raster
#ifdef RP_HALO
  int2 rp_margin;
  global int* rp_reach;
  int2 rp_last;  // the offset of the last cell, if the place is a block's corner
#endif
#if RP_TRUE_GROUND
  real2 rp_grid_right, rp_grid_down;
#endif
} rp_place;

#define RP_FIELD(name) real name;
typedef struct {
  RP_FIELDS(RP_FIELD)
} rp_results;

// Images cannot be members of a struct, so PIXEL is a list of arguments.
#define RP_PLANE_DECLARED(number) RP_SOURCE rp_plane_##number,
#define RP_PLANE_PASSED(number) rp_plane_##number,
#define RP_FLOAT_DECLARED(name) const real name,
#define RP_FLOAT_PASSED(name) name,
#define RP_TABLE_DECLARED(type, name, step) global const type* name,
#define RP_TABLE_PASSED(type, name, step) name,
#define RP_COMMON_DECLARED \
  RP_PLANES(RP_PLANE_DECLARED) RP_FLOATS(RP_FLOAT_DECLARED) RP_TABLES(RP_TABLE_DECLARED)
#define PIXEL                                                                             \
  RP_COMMON_DECLARED const rp_place rp_here, rp_results *rp_result, const real2 cell_size, \
      const int2 position, const int2 raster_size
#define PIXEL_ARGS                                                                 \
  RP_PLANES(RP_PLANE_PASSED) RP_FLOATS(RP_FLOAT_PASSED) RP_TABLES(RP_TABLE_PASSED) \
  rp_here, rp_result, cell_size, position, raster_size
// A zero that the compiler cannot see, so that its product with NaN is NaN on every driver.
#define rp_zero ((real)(raster_size.x < 0))

#define set_output(name, value) ((void)(rp_result->rp_output_##name = (value)))

// An entry point has the same arguments under other names, which cannot hide anything it uses.
#define RP_PLANE_RECEIVED(number) RP_RECEIVED rp_plane_##number,
#define RP_FLOAT_RECEIVED(name) const real rp_value_##name,
#define RP_FLOAT_GIVEN(name) rp_value_##name,
#define RP_TABLE_RECEIVED(type, name, step) global type* restrict rp_table_##name,
#define RP_TABLE_GIVEN(type, name, step) rp_table_##name + (size_t)y * step,

// `margin` is how far round a result the plane has values.
#ifdef RP_HALO
static inline int2 rp_allowed_offset(rp_place here, int2 offset, int2 margin) {
  const int2 reader = clamp(offset, (int2)0, here.rp_last);
  return reader + rp_checked_offset(offset - reader, margin - here.rp_margin, here.rp_reach);
}

static inline real rp_checked_load(RP_SOURCE plane, rp_place here, int dx, int dy, int2 margin) {
  const int2 offset = rp_allowed_offset(here, (int2)(dx, dy), margin);
  return RP_LOAD(plane, here, offset.x, offset.y);
}
#define RP_READ(number, dx, dy, margin) rp_checked_load(rp_plane_##number, rp_here, dx, dy, margin)
#else
#define RP_READ(number, dx, dy, margin) RP_LOAD(rp_plane_##number, rp_here, dx, dy)
#endif
