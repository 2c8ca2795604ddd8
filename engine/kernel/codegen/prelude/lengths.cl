// For a kernel that declares `any_grid`. The engine defines RP_UNIT_METRES, the unit of cell_size.

#define TRUE_GROUND RP_TRUE_GROUND

// A length within 0.02 of a whole number of cells counts as that number, as it does on the host.
static inline real rp_snapped(real cells, real most) {
  const real within = cells < most ? cells : most, nearest = (int)(within + (real)0.5);
  return fabs(within - nearest) < (real)0.02 * (within < 1 ? within : 1) ? nearest : within;
}

static inline real2 rp_cells_of(real length, real2 cell_size, real most_x, real most_y) {
  return (real2)(rp_snapped(length / cell_size.x, most_x), rp_snapped(length / cell_size.y, most_y));
}

#define cells_of(distance) \
  (distance##_varies ? rp_cells_of(distance##_metres / RP_UNIT_METRES, cell_size, distance##_x, distance##_y) : (real2)distance)
