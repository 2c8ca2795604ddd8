//! rasterproc 1
//! about  The neighbour that lies most steeply below each cell (D8). flow_direction drains flats too.
//! input  dem "Elevation"
//! output steepest_descent uint8 nodata 255 "In ESRI's codes E 1, SE 2, S 4, SW 8, W 16, NW 32, N 64, NE 128; 0 for none. At a flat's rim, the way off it"
//! output flat uint8 nodata 255 "1 on a flat or in a pit, 2 if also beside higher ground, and otherwise 0"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! pass   downhill halo 1
//! halo   2
//! isotropic
//! resample nearest

#include "reals.h"

// In the order that settles ties: steps east and north, and eighths of a turn clockwise from east.
constant int4 compass[8] = {{1, 0, 0, 0},  {0, -1, 2, 0},  {-1, 0, 4, 0}, {0, 1, 6, 0},
                            {1, -1, 1, 0}, {-1, -1, 3, 0}, {-1, 1, 5, 0}, {1, 1, 7, 0}};

// For each choice of `codes`: clockwise from east, and then for a path's end.
constant int numbering[5][9] = {{1, 2, 4, 8, 16, 32, 64, 128, 0},
                                {1, 8, 7, 6, 5, 4, 3, 2, 0},
                                {8, 7, 6, 5, 4, 3, 2, 1, 0},
                                {2, 4, 8, 16, 32, 64, 128, 1, 0},
                                {6, 3, 2, 1, 4, 7, 8, 9, 5}};

#define code_of(way) ((reals)numbering[codes][(way).z])
#define path_end ((reals)numbering[codes][8])

#define sign_of(part) ((part) < 0 ? -1 : 1)

// East and north are the axes of the grid that come nearest to those of the CRS.
INLINE int2 step_toward(PIXELS, int4 way) {
  return fabs(grid_right.x) >= 0.707 ? (int2)(way.x * sign_of(grid_right.x), way.y * sign_of(grid_down.y))
                                     : (int2)(way.y * sign_of(grid_right.y), way.x * sign_of(grid_down.x));
}

// The code of the steepest way down. Without one it is that of a path's end at an outlet, and -1 elsewhere.
reals make_downhill(PIXELS) {
  reals code = path_end, most_drop = 0, its_run = 1, is_outlet = 0;
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    const int2 step = step_toward(PIXEL_ARGS, compass[k]);
    const real2 ground = step.x * cell_size.x * grid_right + step.y * cell_size.y * grid_down;
    const real run = sqrt(ground.x * ground.x + ground.y * ground.y);
    const reals drop = dem(0, 0) - dem(step.x, step.y);
    // Unlike quotients, products keep a tie on every device.
    const reals lead = drop * its_run - most_drop * run;
    code = lead > 0 ? code_of(compass[k]) : code;
    most_drop = lead > 0 ? drop : most_drop;
    its_run = lead > 0 ? (reals)run : its_run;
    is_outlet = drop == drop ? is_outlet : (reals)1;
  }
  return most_drop + is_outlet == 0 ? (reals)-1 : code;
}

reals pixel(PIXELS) {
  reals way_off = path_end, kind = 1;
#pragma unroll
  for (int k = 7; k >= 0; --k) {
    const int2 step = step_toward(PIXEL_ARGS, compass[k]);
    const reals rise = dem(step.x, step.y) - dem(0, 0);
    way_off = rise == 0 && downhill(step.x, step.y) >= 0 ? code_of(compass[k]) : way_off;
    kind = rise > 0 ? (reals)2 : kind;
  }
  set_output(flat, downhill(0, 0) < 0 ? kind : (reals)0);
  return downhill(0, 0) < 0 ? way_off : downhill(0, 0);
}
