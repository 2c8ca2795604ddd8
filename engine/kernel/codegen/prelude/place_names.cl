// The names of a kernel that declares `place`. The engine defines RP_KNOWS_PLACE as 0 or 1.

#if RP_KNOWS_PLACE

enum { rp_of_latitude, rp_of_longitude, rp_of_true_north, rp_of_map_x, rp_of_map_y };

static inline real rp_fact_at(global const real* table, int column, int row, int fact) {
  if (fact == rp_of_latitude) return rp_place_at(table, column, row, rp_latitude);
  if (fact == rp_of_true_north && RP_TRUE_NORTH) return 0;
  if (fact >= rp_of_map_x) {
    global const real* transform = table + (fact == rp_of_map_x ? 8 : 11);
    return transform[0] + ((column + (real)0.5) * transform[1] + (row + (real)0.5) * transform[2]);
  }
  const int sine = fact == rp_of_longitude ? rp_longitude_sine : rp_north_x;
  const int cosine = fact == rp_of_longitude ? rp_longitude_cosine : rp_north_y;
  return degrees(atan2(rp_place_at(table, column, row, sine), rp_place_at(table, column, row, cosine)));
}

static inline __attribute__((overloadable)) real rp_fact(global const real* table, rp_place here, int fact) {
  return rp_fact_at(table, here.rp_column, here.rp_row, fact);
}

#if RP_LANES > 1
static inline __attribute__((overloadable)) reals rp_fact(global const real* table, rp_places here, int fact) {
  real each[RP_LANES];
  for (int lane = 0; lane < RP_LANES; ++lane) each[lane] = rp_fact_at(table, here.rp_column + lane, here.rp_row, fact);
  return vload16(0, each);
}
#endif

#define RP_FACT(name) rp_fact(rp_places_table, rp_here, rp_of_##name)
#else
#define RP_FACT(name) (RP_READ(0, 0, 0, rp_here.rp_margin) * NAN)
#endif

#define latitude RP_FACT(latitude)
#define longitude RP_FACT(longitude)
#define true_north RP_FACT(true_north)
#define map_x RP_FACT(map_x)
#define map_y RP_FACT(map_y)
