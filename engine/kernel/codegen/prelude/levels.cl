// Interpolates in the coarser levels of an input, whose table raster/pyramid.cpp fills. Its head has
// eight ints for each level from 1, after eight of which the first is the number of levels.

typedef struct {
  int start, pitch, column, row, halo_x, halo_y, unused[2];
} rp_level;

// The two rows of a level between which a point lies, at the column before its nearest.
typedef struct {
  global const real* upper;
  int pitch;
  real down;    // how far toward the lower row the point is
  real across;  // how far the offset is from a whole number of the level's cells
  bool is_there;
} rp_rows;

#define RP_LEVELS static inline __attribute__((always_inline))

RP_LEVELS int rp_floor(real x) { return (int)x - (x < (int)x); }

// How far the centre of a column or a row lies from that of its cell in the level.
#define RP_OFF_CENTRE(cell, level, convert) ((convert((cell) & ((1 << level) - 1)) + (real)0.5) / (1 << level) - (real)0.5)

RP_LEVELS rp_rows rp_rows_at(global const real* table, int column, int row, int2 raster, int level, real dx, real dy) {
  global const rp_level* levels = (global const rp_level*)table;
  const bool has_level = level >= 1 && level <= levels->start;
  const rp_level own = levels[has_level ? level : 1];
  const real scale = 1 / (real)(1 << level), x = dx * scale, y = dy * scale;
  const bool is_there = has_level & (fabs(x) <= own.halo_x) & (fabs(y) <= own.halo_y) & (dy >= -row) & (dy <= raster.y - 1 - row);
  const real rows = RP_OFF_CENTRE(row, level, (real)) + y;
  const int whole_rows = rp_floor(rows), whole_columns = rp_floor(x + (real)0.5);
  const int index = ((row >> level) + whole_rows - own.row) * own.pitch + (column >> level) + whole_columns - 1 - own.column;
  const rp_rows found = {table + own.start + (is_there ? index : 0), own.pitch, rows - whole_rows, x - whole_columns, is_there};
  return found;
}

#define RP_TOWARD(before, middle, after, across) (middle + fabs(across) * ((across < 0 ? before : after) - middle))
#define RP_IS_INSIDE(column, dx, raster) ((dx >= -(column)) & (dx <= raster.x - 1 - (column)))

RP_LEVELS __attribute__((overloadable)) real rp_coarse(global const real* table, rp_place here, int2 raster, int level, real dx, real dy) {
  const rp_rows at = rp_rows_at(table, here.rp_column, here.rp_row, raster, level, dx, dy);
  const real across = RP_OFF_CENTRE(here.rp_column, level, (real)) + at.across;
  const int other = across < 0 ? 0 : 2;
  const real middle = at.upper[1] + (at.upper[at.pitch + 1] - at.upper[1]) * at.down;
  const real beside = at.upper[other] + (at.upper[at.pitch + other] - at.upper[other]) * at.down;
  return at.is_there && (RP_PERIOD || RP_IS_INSIDE((real)here.rp_column, dx, raster)) ? RP_TOWARD(beside, middle, beside, across) : NAN;
}

#if RP_LANES > 1

#if RP_DOUBLE
typedef double8 rp_eight;
#define RP_AS_EIGHT convert_double8
#define RP_AS_REALS convert_double16
#else
typedef float8 rp_eight;
#define RP_AS_EIGHT convert_float8
#define RP_AS_REALS convert_float16
#endif
typedef rp_eight __attribute__((aligned(sizeof(real)))) rp_unaligned_eight;

// This is one instruction, where the driver's shuffle() is a loop.
RP_LEVELS rp_eight rp_picked(rp_eight from, int8 i) {
  return (rp_eight)(from[i.s0], from[i.s1], from[i.s2], from[i.s3], from[i.s4], from[i.s5], from[i.s6], from[i.s7]);
}

// Eight columns lie in at most five cells of a level, so those and their neighbours are one load.
RP_LEVELS rp_eight rp_eight_from(rp_rows at, int first, int lane, int level) {
  const int8 columns = first + lane + (int8)(0, 1, 2, 3, 4, 5, 6, 7);
  const int8 cells = (columns >> level) - (columns.s0 >> level);
  global const real* start = at.upper + ((columns.s0 >> level) - (first >> level));
  const rp_eight upper = *(global const rp_unaligned_eight*)start;
  const rp_eight row = upper + (*(global const rp_unaligned_eight*)(start + at.pitch) - upper) * at.down;
  const rp_eight across = RP_OFF_CENTRE(columns, level, RP_AS_EIGHT) + at.across;
  const rp_eight middle = rp_picked(row, cells + 1);
  return RP_TOWARD(rp_picked(row, cells), middle, rp_picked(row, cells + 2), across);
}

RP_LEVELS __attribute__((overloadable)) reals rp_coarse(global const real* table, rp_places here, int2 raster, int level, real dx, real dy) {
  const rp_rows at = rp_rows_at(table, here.rp_column, here.rp_row, raster, level, dx, dy);
  if (!at.is_there) return NAN;
  const reals value = (reals)(rp_eight_from(at, here.rp_column, 0, level), rp_eight_from(at, here.rp_column, 8, level));
  const reals columns = RP_AS_REALS(here.rp_column + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  return RP_PERIOD ? value : RP_IS_INSIDE(columns, dx, raster) ? value : (reals)NAN;
}

#endif

#define coarse(input, level, dx, dy) rp_coarse_##input(level, dx, dy)
