// Interpolates in the coarser levels of an input, whose table io/scratch/pyramid.cpp fills. Its head has
// eight ints for each level from 1, after eight of which the first is the number of levels.
//
// Beside a missing cell the nearest one stands alone, or a coast would lose its last cells.

// Each expression here can be fused in only one way, so its bits are the same wherever it is inlined.
#pragma OPENCL FP_CONTRACT ON

typedef struct {
  int start, pitch, column, row, halo_x, halo_y, has_gaps, rows;
} rp_level;

// The two rows of a level between which a point lies, at the column before its nearest.
typedef struct {
  global const real* upper;
  int pitch;
  real down;    // how far toward the lower row the point is
  real across;  // how far the offset is from a whole number of the level's cells
  bool is_there, has_gaps;
} rp_rows;

#define RP_LEVELS static inline __attribute__((always_inline))

// How far the centre of a column or a row lies from that of its cell in the level.
#define RP_OFF_CENTRE(cell, level, convert) ((convert((cell) & ((1 << level) - 1)) + (real)0.5) / (1 << level) - (real)0.5)

// A level, as the cells from column `first` to `last` of a row see it. None of this depends on the
// offset, so the compiler takes it out of a loop.
typedef struct {
  global const real* corner;     // one cell before the halo's first row and column
  int pitch;
  real scale, column, row;       // what turns an offset into the level's cells from that corner
  real left, right, top, bottom; // the offsets that any of the cells can read
  bool has_gaps;
} rp_view;

RP_LEVELS rp_view rp_view_of(global const real* table, int level, int first, int last, int row, int2 raster) {
  global const rp_level* levels = (global const rp_level*)table;
  const bool is_declared = (level >= 1) & (level <= levels->start);
  const rp_level own = levels[is_declared ? level : 1];
  const real side = 1 << level, across = is_declared ? own.halo_x * side : -1, down = own.halo_y * side;
  const int corner = ((row >> level) - own.halo_y - 1 - own.row) * own.pitch + (first >> level) - own.halo_x - 1 - own.column;
  const rp_view found = {table + own.start + corner, own.pitch,
                         1 / side, own.halo_x + (real)0.5, own.halo_y + 1 + RP_OFF_CENTRE(row, level, (real)),
                         RP_PERIOD ? -across : max(-across, (real)-last), RP_PERIOD ? across : min(across, (real)(raster.x - 1 - first)),
                         max(-down, (real)-row), min(down, (real)(raster.y - 1 - row)), own.has_gaps};
  return found;
}

// Counted from the corner, offsets are positive, so the conversion to int rounds them down.
RP_LEVELS rp_rows rp_rows_at(rp_view view, real dx, real dy) {
  const bool is_there = (dx >= view.left) & (dx <= view.right) & (dy >= view.top) & (dy <= view.bottom);
  const real columns = dx * view.scale + view.column, rows = dy * view.scale + view.row;
  const rp_rows found = {view.corner + ((int)rows * view.pitch + (int)columns), view.pitch, rows - (int)rows, columns - (int)columns - (real)0.5,
                         is_there, view.has_gaps};
  return found;
}

#define RP_BETWEEN(from, to, share) ((from) + ((to) - (from)) * (share))

RP_LEVELS __attribute__((overloadable)) real rp_coarse(global const real* table, rp_place here, int2 raster, int level, real dx, real dy,
                                                       bool takes_nearest) {
  const rp_rows at = rp_rows_at(rp_view_of(table, level, here.rp_column, here.rp_column, here.rp_row, raster), dx, dy);
  if (!at.is_there) return NAN;
  const real across = RP_OFF_CENTRE(here.rp_column, level, (real)) + at.across;
  const int other = across < 0 ? 0 : 2;
  const real middle = RP_BETWEEN(at.upper[1], at.upper[at.pitch + 1], at.down);
  const real value = RP_BETWEEN(middle, RP_BETWEEN(at.upper[other], at.upper[at.pitch + other], at.down), fabs(across));
  return value == value && !takes_nearest ? value : at.upper[(at.down < (real)0.5 ? 0 : at.pitch) + (across < (real)-0.5 ? 0 : across > (real)0.5 ? 2 : 1)];
}

#if RP_LANES > 1
#define RP_LAST_LANE (RP_LANES - 1)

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

// The driver's shuffle() is a loop, and the compiler finds the one instruction only by luck.
RP_LEVELS rp_eight rp_picked(rp_eight from, int8 i) {
#if defined(__AVX2__) && !RP_DOUBLE
  return __builtin_ia32_permvarsf256(from, i);
#else
  return (rp_eight)(from[i.s0], from[i.s1], from[i.s2], from[i.s3], from[i.s4], from[i.s5], from[i.s6], from[i.s7]);
#endif
}

// Eight columns lie in at most five cells of a level, so those and their neighbours are one load.
RP_LEVELS rp_eight rp_eight_from(rp_rows at, int first, int lane, int level, bool takes_nearest) {
  const int8 columns = first + lane + (int8)(0, 1, 2, 3, 4, 5, 6, 7);
  const int8 cells = (columns >> level) - (columns.s0 >> level);
  global const real* start = at.upper + ((columns.s0 >> level) - (first >> level));
  const rp_eight upper = *(global const rp_unaligned_eight*)start, lower = *(global const rp_unaligned_eight*)(start + at.pitch);
  const rp_eight across = RP_OFF_CENTRE(columns, level, RP_AS_EIGHT) + at.across;
  if (takes_nearest)  // a vector's true is -1
    return rp_picked(at.down < (real)0.5 ? upper : lower, cells + 1 + convert_int8((across < (real)-0.5) - (across > (real)0.5)));
  const rp_eight row = RP_BETWEEN(upper, lower, at.down);
  const rp_eight middle = rp_picked(row, cells + 1), beside = rp_picked(row, convert_int8(across < 0) ? cells : cells + 2);
  return RP_BETWEEN(middle, beside, fabs(across));
}

RP_LEVELS __attribute__((overloadable)) reals rp_coarse(global const real* table, rp_places here, int2 raster, int level, real dx, real dy,
                                                        bool takes_nearest) {
  const int first = here.rp_column, last = first + RP_LAST_LANE;
  const rp_rows at = rp_rows_at(rp_view_of(table, level, first, last, here.rp_row, raster), dx, dy);
  if (!at.is_there) return NAN;
  reals value = (reals)(rp_eight_from(at, first, 0, level, takes_nearest), rp_eight_from(at, first, 8, level, takes_nearest));
  if (at.has_gaps && !takes_nearest && any_cell(value != value))
    value = value == value ? value : (reals)(rp_eight_from(at, first, 0, level, true), rp_eight_from(at, first, 8, level, true));
  if (RP_PERIOD || (dx >= -first && dx <= raster.x - 1 - last)) return value;
  const int16 columns = first + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return (dx >= RP_AS_REALS(-columns)) & (dx <= RP_AS_REALS(raster.x - 1 - columns)) ? value : (reals)NAN;
}

#else
#define RP_LAST_LANE 0
#endif

// The table has a top for each square of 4 x 4 of a level's cells. The margin is for the rounding of
// an interpolation.
RP_LEVELS real rp_top(global const real* table, int column, int row, int level, real dx, real dy) {
  global const rp_level* levels = (global const rp_level*)table;
  if (level < 1 || level > levels->start) return -INFINITY;
  const rp_level own = levels[level];
  const real scale = 1 / (real)(1 << level);
  const int x = (int)(dx * scale + ((column >> level) - own.column - (real)0.5));
  const int y = (int)(dy * scale + ((row >> level) - own.row + RP_OFF_CENTRE(row, level, (real))));
  const real top = table[own.start + own.pitch * own.rows + (clamp(y, 0, own.rows - 1) >> 2) * ((own.pitch + 3) >> 2) +
                         (clamp(x, 0, own.pitch - 1) >> 2)];
  return top * (top > 0 ? 1 + 0x1p-20f : 1 - 0x1p-20f);
}

RP_LEVELS real rp_steps_inside(int first, int last, int row, int2 raster, real dx, real dy) {
  const real across = RP_PERIOD ? INFINITY : (dx < 0 ? last : raster.x - 1 - first) + 1, down = (dy < 0 ? row : raster.y - 1 - row) + 1;
  return fmin(across / fabs(dx), down / fabs(dy));
}

#pragma OPENCL FP_CONTRACT OFF

#define coarse(input, level, dx, dy) rp_coarse_##input(level, dx, dy)
#define coarse_top(input, level, dx, dy) rp_coarse_top_##input(level, dx, dy)
#define steps_inside(dx, dy) rp_steps_inside(rp_here.rp_column, rp_here.rp_column + RP_LAST_LANE, rp_here.rp_row, raster_size, dx, dy)
