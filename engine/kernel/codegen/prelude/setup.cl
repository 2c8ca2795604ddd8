// The entry point that calls a kernel's setup() to fill its tables, for one row of the frame.

#define RP_TABLE_TO_FILL(type, name, step) global type* name,
#define SETUP RP_FLOATS(RP_FLOAT_DECLARED) RP_TABLES(RP_TABLE_TO_FILL) const real2 cell_size
#define SETUP_ARGS RP_FLOATS(RP_FLOAT_PASSED) RP_TABLES(RP_TABLE_PASSED) cell_size

static inline void setup(SETUP);

__attribute__((reqd_work_group_size(1, 1, 1))) kernel void rp_setup(
    RP_FLOATS(RP_FLOAT_RECEIVED) RP_TABLES(RP_TABLE_RECEIVED) global const real* cell_sizes) {
  const int y = get_global_id(0);
  // On the true ground the tables serve all cells, so a length is as many cells as it is anywhere.
  const real2 cell_size = RP_TRUE_GROUND ? (real2)0 : (real2)(cell_sizes[2 * y], cell_sizes[2 * y + 1]) * RP_SIZE_FACTOR;
  setup(RP_FLOATS(RP_FLOAT_GIVEN) RP_TABLES(RP_TABLE_GIVEN) cell_size);
}
