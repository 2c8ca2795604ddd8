// Logarithms, powers and trigonometry of a float, as maths.cl describes. They are worked out in
// double precision, where a plain series has digits to spare: so log10(1000) is exactly 3.

#ifdef cl_khr_fp64

// Constants are given by their bits, since the compiler may take every literal for a float.
#define RP_LN_2 as_double(0x3fe62e42fefa39efUL)
#define RP_LOG10_2 as_double(0x3fd34413509f79ffUL)
#define RP_HALF_PI as_double(0x3ff921fb54442d18UL)
#define RP_ROOT_OF_A_HALF 0x3fe6a09e667f3bcdUL

// Adding RP_WHOLE rounds a double to a whole number. rint() and floor() are slow on PoCL.
#define RP_WHOLE 0x1.8p52f
RP_MATHS double rp_rounded(double x) { return (x + RP_WHOLE) - RP_WHOLE; }

// x is 2^exponent * m, with m within a factor of root 2 of 1, and ln m is 2 atanh((m - 1) / (m + 1)).
RP_MATHS double rp_wide_log2(float x) {
  const ulong bits = as_ulong((double)x);
  const ulong exponent = (bits - RP_ROOT_OF_A_HALF) & 0xfff0000000000000UL;
  const double m = as_double(bits - exponent);
  const double s = (m - 1) / (m + 1);
  double sum = 1 / (double)15;
#pragma unroll
  for (int n = 13; n > 0; n -= 2) sum = RP_STEP(sum, s * s, 1 / (double)n);
  const double result = (as_int((uint)(exponent >> 32)) >> 20) + s * sum * (2 / RP_LN_2);
  return (x > 0) & (x < INFINITY) ? result : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

RP_MATHS double rp_wide_exp2(double x) {
  const double within = x < -200 ? -200 : x > 200 ? 200 : x;
  const double rest = (within - rp_rounded(within)) * RP_LN_2;
  double sum = 1;
#pragma unroll
  for (int n = 10; n > 0; --n) sum = RP_STEP(sum, rest * (1 / (double)n), (double)1);
  return sum * as_double((as_ulong(within + RP_WHOLE) + 1023) << 52);
}

// Enough of 2 / pi for the largest float, in pieces whose product with any float is exact.
constant int rp_two_over_pi[8] = {0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1,
                                  0xf534dd, 0xc0db62, 0x95993c, 0x439041};

// The sine of x plus a whole number of quarter turns.
RP_MATHS double rp_wide_sin(float x, double quarters) {
  double scaled = x, rest = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    scaled *= 0x1p-24f;
    const double part = scaled * rp_two_over_pi[i];
    rest += fabs(part) > 0x1p51f ? 0 * part : part - 4 * rp_rounded(part / 4);
    quarters += rp_rounded(rest);
    rest -= rp_rounded(rest);
  }
  const double angle = x == 0 ? x : rest * RP_HALF_PI;
  double sine = 1, cosine = 1;
#pragma unroll
  for (int n = 12; n > 0; n -= 2) {
    sine = RP_STEP(sine, angle * angle * (-1 / (double)(n * (n + 1))), (double)1);
    cosine = RP_STEP(cosine, angle * angle * (-1 / (double)(n * (n - 1))), (double)1);
  }
  const double quadrant = quarters - 4 * rp_rounded(quarters / 4 - 0.375f);
  const double size = (quadrant == 0) | (quadrant == 2) ? angle * sine : cosine;
  return quadrant < 2 ? size : -size;
}

RP_MATHS float rp_log(float x) { return rp_wide_log2(x) * RP_LN_2; }
RP_MATHS float rp_log2(float x) { return rp_wide_log2(x); }
RP_MATHS float rp_log10(float x) { return rp_wide_log2(x) * RP_LOG10_2; }
RP_MATHS float rp_sin(float x) { return rp_wide_sin(x, 0); }
RP_MATHS float rp_cos(float x) { return rp_wide_sin(x, 1); }
RP_MATHS float rp_tan(float x) { return rp_wide_sin(x, 0) / rp_wide_sin(x, 1); }

RP_MATHS float rp_any_power(float x, float y) {
  const float power = rp_wide_exp2(y * rp_wide_log2(fabs(x)));
  const float size = (y == 0) | (fabs(x) == 1) ? 1 : power;
  const bool is_whole = y == floor(y);
  const bool is_odd = is_whole & (y / 2 != floor(y / 2));
  return is_odd ? copysign(size, x) : !is_whole & (x < 0) & (x > -INFINITY) ? NAN : size;
}

// The usual exponents are literals, for which the compiler drops all other cases.
RP_MATHS float rp_pow(float x, float y) {
  const double square = (double)x * x;
  if (y == 2) return x * x;
  if (y == 3) return square * x;
  if (y == 4) return square * square;
  if (y == 0.5f) return x == -INFINITY ? INFINITY : sqrt(x + 0);
  return rp_any_power(x, y);
}

// A float holds any exponent that matters, but for whether it is odd.
RP_MATHS float rp_pown(float x, int n) { return copysign(rp_pow(fabs(x), (float)n), n % 2 != 0 ? x : 1); }
#define RP_FORWARD_POWN(type, whole) RP_MATHS type rp_pown(type x, whole n) { return pown(x, n); }
#define RP_FORWARD_POWNS(size) RP_FORWARD_POWN(float##size, int##size) RP_FORWARD_POWN(double##size, int##size)
RP_FORWARD_POWN(double, int)
RP_FORWARD_POWNS(2) RP_FORWARD_POWNS(3) RP_FORWARD_POWNS(4) RP_FORWARD_POWNS(8) RP_FORWARD_POWNS(16)

#define RP_FORWARD_WIDENED(type)                                            \
  RP_FORWARD_1(log, type) RP_FORWARD_1(log2, type) RP_FORWARD_1(log10, type) \
  RP_FORWARD_1(sin, type) RP_FORWARD_1(cos, type) RP_FORWARD_1(tan, type) RP_FORWARD_2(pow, type)

RP_SHORT_VECTORS(RP_FORWARD_WIDENED, float)
RP_SHORT_VECTORS(RP_FORWARD_WIDENED, double)
RP_FORWARD_WIDENED(double)
RP_FORWARD_WIDENED(float16)
RP_FORWARD_WIDENED(double16)

#undef log
#undef log2
#undef log10
#undef sin
#undef cos
#undef tan
#undef pow
#undef pown
#define log rp_log
#define log2 rp_log2
#define log10 rp_log10
#define sin rp_sin
#define cos rp_cos
#define tan rp_tan
#define pow rp_pow
#define pown rp_pown

#endif
