// For CPUs: inverse trigonometry and hypot without calls or branches. One call into the driver's
// library would keep the whole kernel from being vectorised, and make it ten times as slow.
//
// trigonometry.cl follows this, and has them. Each is within the error that OpenCL allows, and treats zeros, infinities and NaN as C does.

#define RP_MATHS static inline __attribute__((always_inline, overloadable))

#if RP_DOUBLE
#define RP_PI M_PI
#else
#define RP_PI M_PI_F
#endif

// Without the instruction, fma() would itself be a slow call.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define RP_STEP(a, b, c) fma(a, b, c)
#else
#define RP_STEP(a, b, c) ((a) * (b) + (c))
#endif

// Every other type still goes to the library.
#define RP_FORWARD(type)                                        \
  RP_MATHS type rp_atan(type x) { return atan(x); }             \
  RP_MATHS type rp_asin(type x) { return asin(x); }             \
  RP_MATHS type rp_acos(type x) { return acos(x); }             \
  RP_MATHS type rp_atan2(type y, type x) { return atan2(y, x); } \
  RP_MATHS type rp_hypot(type x, type y) { return hypot(x, y); }
#define RP_FORWARD_VECTORS(type) \
  RP_FORWARD(type##2) RP_FORWARD(type##3) RP_FORWARD(type##4) RP_FORWARD(type##8)

RP_FORWARD_VECTORS(float)
#if RP_DOUBLE
RP_FORWARD(float)
#endif
#if RP_DOUBLE || RP_LANES != 16
RP_FORWARD(float16)
#endif
#ifdef cl_khr_fp64
RP_FORWARD_VECTORS(double)
#if !RP_DOUBLE
RP_FORWARD(double)
#endif
#if !RP_DOUBLE || RP_LANES != 16
RP_FORWARD(double16)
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
