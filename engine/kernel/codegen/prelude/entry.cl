// The entry point that calls one function of a kernel for each cell. It is emitted once per pass.
//
// The engine defines the names RP_ENTRY, RP_FUNCTION and RP_RETURNED, RP_IS_WIDE, RP_IS_SHORT and
// RP_IS_LAST as 0 or 1, RP_READY and RP_MARGIN for the place, RP_PERIOD as the columns in which the
// raster goes round the globe or 0, and two more lists:
//
//   RP_NEEDED(EACH)    EACH(number), for the inputs whose missing cells give missing results
//   RP_WRITTEN(EACH)   EACH(name), for the fields that have a plane

#if RP_IS_WIDE
#define RP_VALUE reals
#define RP_CELLS RP_LANES
#define RP_ANY(condition) any_cell(condition)
#define RP_PUT RP_WIDE_STORE
static inline __attribute__((always_inline)) reals RP_FUNCTION(PIXELS);
#else
#define RP_VALUE real
#define RP_CELLS 1
#define RP_ANY(condition) (condition)
#define RP_PUT RP_STORE
static inline __attribute__((always_inline)) real RP_FUNCTION(PIXEL);
#endif

#define RP_TARGET_DECLARED(name) RP_TARGET rp_to_##name,
// A sum of finite cells is never NaN. Multiplying by 0 would not do: Mesa takes that to give 0.
#define RP_AND_CENTRE(number) +RP_READ(number, 0, 0, RP_MARGIN)
#define RP_CLEAR(name) result.name = NAN;
// A later step reads an output as it is, so what is not finite is stored as missing.
#if RP_IS_LAST
#define RP_IS_THERE(value) ((gap == gap) & (fabs(value) < INFINITY))
#else
#define RP_IS_THERE(value) (gap == gap)
#endif
#define RP_WRITE(name) RP_PUT(rp_to_##name, rp_here, RP_IS_THERE(result.name) ? result.name : (RP_VALUE)NAN);

RP_KERNEL void RP_ENTRY(RP_FLOATS(RP_FLOAT_RECEIVED) RP_TABLES(RP_TABLE_RECEIVED)
                            global const real* restrict cell_sizes,
                        RP_PLANES(RP_PLANE_RECEIVED) RP_WRITTEN(RP_TARGET_DECLARED) const int8 placement,
                        const int pitch RP_IF_CHECKED(global int* reach)) {
  // Outside the raster only layers are needed. The edge rule gives the rest to a later step.
  int2 first = RP_IS_LAST ? max(-placement.s23, (int2)0) : (int2)0;
  int2 end = RP_IS_LAST ? min(placement.s45, placement.s67 - placement.s23) : placement.s45;
#if RP_PERIOD
  first.x = 0;
  end.x = placement.s4;
#endif
#if RP_ITEM_PER_ROW
  // The work-items share the launch's cells in equal patches, which are usually whole rows.
  const int2 items = (int2)(get_global_size(0), get_global_size(1));
  int2 patch = (placement.s45 + items - 1) / items;
  patch.x = (patch.x + RP_CELLS - 1) / RP_CELLS * RP_CELLS;
  const int2 corner = (int2)(get_global_id(0), get_global_id(1)) * patch;
  first = max(first, corner);
  end = min(end, corner + patch);
  for (int row = first.y; row < end.y && end.x > 0; ++row) {
#else
  const int row = get_global_id(1);
  {
#endif
    const int y = placement.s1 + row;
    const size_t row_start = y * pitch + placement.s0;
    const real2 cell_size = (real2)(cell_sizes[2 * y], cell_sizes[2 * y + 1]) * RP_SIZE_FACTOR;
#if RP_ITEM_PER_ROW
    const bool wanted = true;
    // On the true ground a run of cells ends at the next node of the table of places, and otherwise with the row.
    for (int run_first = first.x / RP_CELLS * RP_CELLS, run_end = end.x; run_first < end.x; run_first = run_end) {
#if RP_TRUE_GROUND
    const rp_axes rp_run = rp_axes_at(rp_table_rp_places_table, placement.s2 + run_first, placement.s3 + row);
    run_end = min(end.x, rp_run.end_column - placement.s2);
#endif
#if RP_IS_SHORT
    // A short kernel is one chain of dependent steps, which keeps a processor busy only with others.
#pragma clang loop vectorize_width(16) interleave_count(2)
#endif
    for (size_t column = run_first; column < run_end; column += RP_CELLS) {
#else
    // Planes are padded to whole work-groups, so even an unwanted item may load its centre and store.
    const size_t column = get_global_id(0);
    const bool wanted = (row >= first.y) & (row < end.y) & ((int)column >= first.x) & ((int)column < end.x);
#if RP_TRUE_GROUND
    const rp_axes rp_run = rp_axes_at(rp_table_rp_places_table, placement.s2 + (int)column, placement.s3 + row);
#endif
    {{
#endif
#if RP_IS_WIDE
      const rp_no_position position = {0};
      rp_wide_results result;
      rp_places rp_here =
#else
      int2 position = (int2)(placement.s2 + (int)column, placement.s3 + row);
#if RP_PERIOD
      if (position.x < 0 || position.x >= placement.s6) position.x = (position.x % RP_PERIOD + RP_PERIOD) % RP_PERIOD;
#endif
      rp_results result;
      rp_place rp_here =
#endif
          {placement.s0 + (int)column, y, pitch, row_start + column, RP_READY,
           placement.s2 + (int)column, placement.s3 + row RP_IF_CHECKED(RP_MARGIN) RP_IF_CHECKED(reach)};
#if RP_TRUE_GROUND
      const real2 cell_size = rp_true_ground(&rp_run, &rp_here);
#endif
      RP_FIELDS(RP_CLEAR)
      const RP_VALUE gap = (RP_VALUE)0 RP_NEEDED(RP_AND_CENTRE);
      if (wanted & RP_ANY(gap == gap)) {
        result.RP_RETURNED =
            RP_FUNCTION(RP_PLANES(RP_PLANE_PASSED) RP_FLOATS(RP_FLOAT_GIVEN) RP_TABLES(RP_TABLE_GIVEN)
                            rp_here, &result, cell_size, position, placement.s67);
      }
      RP_WRITTEN(RP_WRITE)
    }}
  }
}

#undef RP_VALUE
#undef RP_CELLS
#undef RP_ANY
#undef RP_PUT
#undef RP_IS_THERE
