// How a kernel gives a cell of a picture its colour. If one part is missing, all are.

#define RP_PAINT(type, results)                                                               \
  static inline __attribute__((always_inline, overloadable)) type rp_paint(                   \
      results* result, type red, type green, type blue, type alpha) {                         \
    const type sum = red + green + blue + alpha;                                              \
    result->rp_output_green = fabs(sum) < INFINITY ? green : (type)NAN;                       \
    result->rp_output_blue = fabs(sum) < INFINITY ? blue : (type)NAN;                         \
    result->rp_output_alpha = fabs(sum) < INFINITY ? alpha : (type)NAN;                       \
    return fabs(sum) < INFINITY ? red : (type)NAN;                                            \
  }

RP_PAINT(real, rp_results)
#if RP_LANES > 1
RP_PAINT(reals, rp_wide_results)
#endif

#define rgba(red, green, blue, alpha) rp_paint(rp_result, red, green, blue, alpha)
