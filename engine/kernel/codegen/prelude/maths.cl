// For CPUs: maths without calls or branches. One call into the driver's library would keep the
// whole kernel from being vectorised, and make it ten times as slow.
//
// inverses.cl and widened.cl follow this, and have the functions. Each is within the error that
// OpenCL allows, and treats zeros, infinities and NaN as C does.

#define RP_MATHS static inline __attribute__((always_inline, overloadable))

#if RP_DOUBLE
#define RP_PI M_PI
#else
#define RP_PI M_PI_F
#endif

// Without a fused multiply-add instruction, fma() would itself be a slow call.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define RP_STEP(a, b, c) fma(a, b, c)
#else
#define RP_STEP(a, b, c) ((a) * (b) + (c))
#endif

// Types that have no inline version are forwarded to the driver's library.
#define RP_FORWARD_1(name, type) RP_MATHS type rp_##name(type x) { return name(x); }
#define RP_FORWARD_2(name, type) RP_MATHS type rp_##name(type x, type y) { return name(x, y); }
#define RP_SHORT_VECTORS(EACH, type) EACH(type##2) EACH(type##3) EACH(type##4) EACH(type##8)

#define RP_FORWARD_INVERSES(type)                                            \
  RP_FORWARD_1(atan, type) RP_FORWARD_1(asin, type) RP_FORWARD_1(acos, type) \
  RP_FORWARD_2(atan2, type) RP_FORWARD_2(hypot, type)

RP_SHORT_VECTORS(RP_FORWARD_INVERSES, float)
#if RP_DOUBLE
RP_FORWARD_INVERSES(float)
#endif
#if RP_DOUBLE || RP_LANES != 16
RP_FORWARD_INVERSES(float16)
#endif
#ifdef cl_khr_fp64
RP_SHORT_VECTORS(RP_FORWARD_INVERSES, double)
#if !RP_DOUBLE
RP_FORWARD_INVERSES(double)
#endif
#if !RP_DOUBLE || RP_LANES != 16
RP_FORWARD_INVERSES(double16)
#endif
#endif

#undef atan
#undef asin
#undef acos
#undef atan2
#undef hypot
#define atan rp_atan
#define asin rp_asin
#define acos rp_acos
#define atan2 rp_atan2
#define hypot rp_hypot
