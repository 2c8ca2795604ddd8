// Defines `real`, and how generated code loads and stores the cells of a plane.
//
// The engine defines RP_DOUBLE, RP_IMAGES and RP_ITEM_PER_ROW as 0 or 1.
//
// A kernel's `placement` is where its launch starts in the frame (s0, s1), where it starts in the
// raster (s2, s3), the size of its part that is wanted (s4, s5), and the raster's size (s6, s7).

#if RP_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#else
typedef float real;
typedef float2 real2;
#endif

// A cell is named by its plane and by a place, which has its coordinates and its index.
// Only an entry point says `restrict`: inlining a function that does is more than Oclgrind can run.
#if RP_IMAGES

constant sampler_t rp_nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define RP_SOURCE read_only image2d_t
#define RP_RECEIVED RP_SOURCE
#define RP_TARGET write_only image2d_t
#define RP_LOAD(plane, place, dx, dy) \
  read_imagef(plane, rp_nearest, (int2)(place.rp_x + (int)(dx), place.rp_y + (int)(dy))).x
#define RP_STORE(plane, place, value) \
  write_imagef(plane, (int2)(place.rp_x, place.rp_y), (float4)(value))

#else

#define RP_SOURCE global const real*
#define RP_RECEIVED global const real* restrict
#define RP_TARGET global real* restrict
#define RP_LOAD(plane, place, dx, dy) \
  (plane + place.rp_index)[(int)(dy) * place.rp_pitch + (int)(dx)]
#define RP_STORE(plane, place, value) plane[place.rp_index] = value

#endif

#if RP_ITEM_PER_ROW
#define RP_KERNEL __attribute__((reqd_work_group_size(1, 1, 1))) kernel
#else
#define RP_KERNEL kernel
#endif
