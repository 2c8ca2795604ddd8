// The names of a kernel that declares `place`. The engine defines RP_KNOWS_PLACE as 0 or 1.

#if RP_KNOWS_PLACE

enum { rp_of_latitude, rp_of_longitude, rp_of_true_north, rp_of_map_x, rp_of_map_y };

#define RP_PLACE_OF static inline __attribute__((always_inline, overloadable))

RP_PLACE_OF real rp_field(global const real* table, rp_place here, int field) {
  return rp_place_at(table, here.rp_column, here.rp_row, field);
}
RP_PLACE_OF real rp_columns(rp_place here) { return here.rp_column + (real)0.5; }

#if RP_LANES > 1
RP_PLACE_OF reals rp_columns(rp_places here) {
  real each[RP_LANES];
  for (int lane = 0; lane < RP_LANES; ++lane) each[lane] = here.rp_column + lane + (real)0.5;
  return vload16(0, each);
}
RP_PLACE_OF reals rp_field(global const real* table, rp_places here, int field) {
  real each[RP_LANES];
  for (int lane = 0; lane < RP_LANES; ++lane) each[lane] = rp_place_at(table, here.rp_column + lane, here.rp_row, field);
  return vload16(0, each);
}
#endif

#define RP_FACT_FOR(type, place)                                                                     \
  RP_PLACE_OF type rp_fact(global const real* table, place here, int fact) {                         \
    if (fact == rp_of_latitude) return rp_field(table, here, rp_latitude);                           \
    if (fact == rp_of_true_north && RP_TRUE_NORTH) return 0;                                         \
    global const real* transform = table + (fact == rp_of_map_x ? 8 : 11);                           \
    if (fact >= rp_of_map_x)                                                                         \
      return transform[0] + (rp_columns(here) * transform[1] + (here.rp_row + (real)0.5) * transform[2]); \
    const int sine = fact == rp_of_longitude ? rp_longitude_sine : rp_north_x;                       \
    const int cosine = fact == rp_of_longitude ? rp_longitude_cosine : rp_north_y;                   \
    return degrees(atan2(rp_field(table, here, sine), rp_field(table, here, cosine)));               \
  }

RP_FACT_FOR(real, rp_place)
#if RP_LANES > 1
RP_FACT_FOR(reals, rp_places)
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
