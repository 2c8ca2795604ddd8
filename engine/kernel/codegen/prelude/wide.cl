// Support for functions that take PIXELS, and compute RP_LANES neighbouring cells at once. This
// vectorises a kernel with loops on a device whose compiler would not.

typedef struct {
  char rp_is_not_known;
} rp_no_position;

#if RP_LANES == 1

typedef real reals;
typedef rp_place rp_places;
typedef rp_results rp_wide_results;
#define any_cell(condition) (condition)
#define RP_WIDE_STORE RP_STORE

#else

#if RP_DOUBLE
typedef double16 reals;
#else
typedef float16 reals;
#endif
typedef reals __attribute__((aligned(sizeof(real)))) rp_unaligned;

typedef struct {
  int rp_x, rp_y, rp_pitch;
  size_t rp_index;
  int rp_ready;
  int rp_column, rp_row;
} rp_places;

#define RP_WIDE_FIELD(name) reals name;
typedef struct {
  RP_FIELDS(RP_WIDE_FIELD)
} rp_wide_results;

// The type of the place decides whether a read gives one cell or several.
#define RP_READER static inline __attribute__((always_inline, overloadable))
RP_READER real rp_read(RP_SOURCE plane, rp_place here, int dx, int dy) {
  return RP_LOAD(plane, here, dx, dy);
}
RP_READER reals rp_read(RP_SOURCE plane, rp_places here, int dx, int dy) {
  return *(global const rp_unaligned*)&RP_LOAD(plane, here, dx, dy);
}
#undef RP_READ
#define RP_READ(number, dx, dy, margin) rp_read(rp_plane_##number, rp_here, dx, dy)

// PoCL's any() takes a branch for every two lanes.
#if defined(__has_builtin) && !defined(__SPIR__)
#if __has_builtin(__builtin_reduce_or) && __has_builtin(__builtin_prefetch)
#define RP_HAS_CLANG_BUILTINS
#endif
#endif
#ifdef RP_HAS_CLANG_BUILTINS
RP_READER int rp_any(int16 condition) { return __builtin_reduce_or(condition) < 0; }
RP_READER int rp_any(long16 condition) { return __builtin_reduce_or(condition) < 0; }
RP_READER int rp_any(int condition) { return condition != 0; }
#define any_cell(condition) rp_any(condition)
// A kernel that reaches far reads from more rows than a processor can follow by itself.
#define RP_PREFETCH(number, dx, dy, margin) \
  ((margin).y >= 256 ? __builtin_prefetch(&RP_LOAD(rp_plane_##number, rp_here, (dx) + 2 * RP_LANES, dy)) : (void)0)
#else
#define any_cell(condition) any(condition)
#endif
#define RP_WIDE_STORE(plane, place, value) *(global rp_unaligned*)(plane + place.rp_index) = value

#endif

#define PIXELS                                                                                   \
  RP_COMMON_DECLARED const rp_places rp_here, rp_wide_results *rp_result, const real2 cell_size, \
      const rp_no_position position, const int2 raster_size
