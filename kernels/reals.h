#pragma once

// Small things for functions that compute several cells at once.

// So that the constants which a helper is called with decide its branches when it is compiled.
#define INLINE static inline __attribute__((always_inline))

// Each keeps the first if the second is missing: in one instruction, where fmax takes three.
INLINE reals higher(reals so_far, reals value) { return value > so_far ? value : so_far; }
INLINE reals lower(reals so_far, reals value) { return value < so_far ? value : so_far; }

#define one_if(condition) ((condition) ? (reals)1 : (reals)0)
INLINE reals or_zero(reals value) { return value == value ? value : (reals)0; }
