// For CPUs: inverse trigonometry and hypot without calls or branches. One call into the driver's
// library would keep the whole kernel from being vectorised, and make it ten times as slow.
//
// Each is within the error that OpenCL allows, and treats zeros, infinities and NaN as C does.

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

// For 0 <= t <= 1. The polynomials are Chebyshev fits of (atan(t) / t - 1) / s, where s = t * t.
RP_MATHS real rp_atan_of_fraction(real t) {
  const real s = t * t;
#if RP_DOUBLE
  real sum = 1.80619546186121511e-05;
  sum = RP_STEP(sum, s, -1.99961893779013818e-04);
  sum = RP_STEP(sum, s, 1.04960350849685148e-03);
  sum = RP_STEP(sum, s, -3.49588597391630937e-03);
  sum = RP_STEP(sum, s, 8.36893117845016223e-03);
  sum = RP_STEP(sum, s, -1.55351524754141768e-02);
  sum = RP_STEP(sum, s, 2.36967315800486224e-02);
  sum = RP_STEP(sum, s, -3.12771890669963845e-02);
  sum = RP_STEP(sum, s, 3.74948681253524721e-02);
  sum = RP_STEP(sum, s, -4.26035663260165218e-02);
  sum = RP_STEP(sum, s, 4.73774957952777867e-02);
  sum = RP_STEP(sum, s, -5.25797333428411062e-02);
  sum = RP_STEP(sum, s, 5.88150687779365605e-02);
  sum = RP_STEP(sum, s, -6.66656469928910422e-02);
  sum = RP_STEP(sum, s, 7.69229897103321653e-02);
  sum = RP_STEP(sum, s, -9.09090859089193432e-02);
  sum = RP_STEP(sum, s, 1.11111110934908275e-01);
  sum = RP_STEP(sum, s, -1.42857142853841323e-01);
  sum = RP_STEP(sum, s, 1.99999999999975309e-01);
  sum = RP_STEP(sum, s, -3.33333333333333315e-01);
#else
  real sum = -2.386997317e-03f;
  sum = RP_STEP(sum, s, 1.350777143e-02f);
  sum = RP_STEP(sum, s, -3.587153898e-02f);
  sum = RP_STEP(sum, s, 6.250169445e-02f);
  sum = RP_STEP(sum, s, -8.656880430e-02f);
  sum = RP_STEP(sum, s, 1.103376412e-01f);
  sum = RP_STEP(sum, s, -1.427856875e-01f);
  sum = RP_STEP(sum, s, 1.999973933e-01f);
  sum = RP_STEP(sum, s, -3.333333173e-01f);
#endif
  return t + t * (s * sum);
}

// The smaller of two lengths over the larger, which is never 0 / 0 or inf / inf.
RP_MATHS real rp_fraction(real a, real b) {
  const real fraction = (a < b ? a : b) / (a < b ? b : a);
  return a != b ? fraction : a == 0 ? 0 : 1;
}

RP_MATHS real rp_atan2(real y, real x) {
  const real octant = rp_atan_of_fraction(rp_fraction(fabs(y), fabs(x)));
  const real quadrant = fabs(y) > fabs(x) ? RP_PI / 2 - octant : octant;
  return copysign(copysign((real)1, x) < 0 ? RP_PI - quadrant : quadrant, y);
}

RP_MATHS real rp_atan(real x) {
  const bool steep = fabs(x) > 1;
  const real octant = rp_atan_of_fraction(steep ? 1 / fabs(x) : fabs(x));
  return copysign(steep ? RP_PI / 2 - octant : octant, x);
}

RP_MATHS real rp_asin(real x) { return rp_atan2(x, sqrt((1 - x) * (1 + x))); }
RP_MATHS real rp_acos(real x) { return rp_atan2(sqrt((1 - x) * (1 + x)), x); }

RP_MATHS real rp_hypot(real x, real y) {
  const real a = fabs(x);
  const real b = fabs(y);
  const real fraction = rp_fraction(a, b);
  const real length = (a < b ? b : a) * sqrt(1 + fraction * fraction);
  return (a == INFINITY) | (b == INFINITY) ? INFINITY : length;
}

// Every type but `real` still goes to the library.
#define RP_FORWARD(type)                                        \
  RP_MATHS type rp_atan(type x) { return atan(x); }             \
  RP_MATHS type rp_asin(type x) { return asin(x); }             \
  RP_MATHS type rp_acos(type x) { return acos(x); }             \
  RP_MATHS type rp_atan2(type y, type x) { return atan2(y, x); } \
  RP_MATHS type rp_hypot(type x, type y) { return hypot(x, y); }
#define RP_FORWARD_VECTORS(type) \
  RP_FORWARD(type##2) RP_FORWARD(type##3) RP_FORWARD(type##4) RP_FORWARD(type##8) RP_FORWARD(type##16)

RP_FORWARD_VECTORS(float)
#ifdef cl_khr_fp64
RP_FORWARD_VECTORS(double)
#if RP_DOUBLE
RP_FORWARD(float)
#else
RP_FORWARD(double)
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
