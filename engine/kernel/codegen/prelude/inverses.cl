// Inverse trigonometry and hypot, as maths.cl describes, for RP_REAL, which is `real` or `reals`.

// atan(t) for 0 <= t <= 1. The polynomials are Chebyshev fits of (atan(t) / t - 1) / s; s = t * t.
RP_MATHS RP_REAL rp_atan_of_fraction(RP_REAL t) {
  const RP_REAL s = t * t;
#if RP_DOUBLE
  RP_REAL sum = 1.80619546186121511e-05;
  sum = RP_STEP(sum, s, (RP_REAL)-1.99961893779013818e-04);
  sum = RP_STEP(sum, s, (RP_REAL)1.04960350849685148e-03);
  sum = RP_STEP(sum, s, (RP_REAL)-3.49588597391630937e-03);
  sum = RP_STEP(sum, s, (RP_REAL)8.36893117845016223e-03);
  sum = RP_STEP(sum, s, (RP_REAL)-1.55351524754141768e-02);
  sum = RP_STEP(sum, s, (RP_REAL)2.36967315800486224e-02);
  sum = RP_STEP(sum, s, (RP_REAL)-3.12771890669963845e-02);
  sum = RP_STEP(sum, s, (RP_REAL)3.74948681253524721e-02);
  sum = RP_STEP(sum, s, (RP_REAL)-4.26035663260165218e-02);
  sum = RP_STEP(sum, s, (RP_REAL)4.73774957952777867e-02);
  sum = RP_STEP(sum, s, (RP_REAL)-5.25797333428411062e-02);
  sum = RP_STEP(sum, s, (RP_REAL)5.88150687779365605e-02);
  sum = RP_STEP(sum, s, (RP_REAL)-6.66656469928910422e-02);
  sum = RP_STEP(sum, s, (RP_REAL)7.69229897103321653e-02);
  sum = RP_STEP(sum, s, (RP_REAL)-9.09090859089193432e-02);
  sum = RP_STEP(sum, s, (RP_REAL)1.11111110934908275e-01);
  sum = RP_STEP(sum, s, (RP_REAL)-1.42857142853841323e-01);
  sum = RP_STEP(sum, s, (RP_REAL)1.99999999999975309e-01);
  sum = RP_STEP(sum, s, (RP_REAL)-3.33333333333333315e-01);
#else
  RP_REAL sum = -2.386997317e-03f;
  sum = RP_STEP(sum, s, (RP_REAL)1.350777143e-02f);
  sum = RP_STEP(sum, s, (RP_REAL)-3.587153898e-02f);
  sum = RP_STEP(sum, s, (RP_REAL)6.250169445e-02f);
  sum = RP_STEP(sum, s, (RP_REAL)-8.656880430e-02f);
  sum = RP_STEP(sum, s, (RP_REAL)1.103376412e-01f);
  sum = RP_STEP(sum, s, (RP_REAL)-1.427856875e-01f);
  sum = RP_STEP(sum, s, (RP_REAL)1.999973933e-01f);
  sum = RP_STEP(sum, s, (RP_REAL)-3.333333173e-01f);
#endif
  return t + t * (s * sum);
}

// The smaller of two lengths over the larger, which is never 0 / 0 or inf / inf.
RP_MATHS RP_REAL rp_fraction(RP_REAL a, RP_REAL b) {
  const RP_REAL fraction = (a < b ? a : b) / (a < b ? b : a);
  return a != b ? fraction : a == 0 ? (RP_REAL)0 : (RP_REAL)1;
}

RP_MATHS RP_REAL rp_atan2(RP_REAL y, RP_REAL x) {
  const RP_REAL octant = rp_atan_of_fraction(rp_fraction(fabs(y), fabs(x)));
  const RP_REAL quadrant = fabs(y) > fabs(x) ? RP_PI / 2 - octant : octant;
  return copysign(copysign((RP_REAL)1, x) < 0 ? RP_PI - quadrant : quadrant, y);
}

RP_MATHS RP_REAL rp_atan(RP_REAL x) {
  const RP_REAL octant = rp_atan_of_fraction(fabs(x) > 1 ? 1 / fabs(x) : fabs(x));
  return copysign(fabs(x) > 1 ? RP_PI / 2 - octant : octant, x);
}

RP_MATHS RP_REAL rp_asin(RP_REAL x) { return rp_atan2(x, sqrt((1 - x) * (1 + x))); }
RP_MATHS RP_REAL rp_acos(RP_REAL x) { return rp_atan2(sqrt((1 - x) * (1 + x)), x); }

RP_MATHS RP_REAL rp_hypot(RP_REAL x, RP_REAL y) {
  const RP_REAL a = fabs(x);
  const RP_REAL b = fabs(y);
  const RP_REAL fraction = rp_fraction(a, b);
  const RP_REAL length = (a < b ? b : a) * sqrt(1 + fraction * fraction);
  return (a == INFINITY) | (b == INFINITY) ? (RP_REAL)INFINITY : length;
}
