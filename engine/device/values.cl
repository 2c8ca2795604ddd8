// Floats, or with WIDE_VALUES doubles, as their bits. To compare and copy those, a device needs no
// double precision.

#ifdef WIDE_VALUES
typedef long value;
#define MAGNITUDE LONG_MAX
#define ENDLESS 0x7ff0000000000000L
#else
typedef int value;
#define MAGNITUDE INT_MAX
#define ENDLESS 0x7f800000
#endif

#define MISSING MAGNITUDE
#define is_missing(bits) (((bits) & MAGNITUDE) > ENDLESS)

// An integer that is ordered as the real is. -0 and 0 are the same.
INLINE value rank_of(value bits) { return bits < 0 ? -(bits & MAGNITUDE) : bits; }
