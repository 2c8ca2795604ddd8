#pragma once

// Helpers for functions that compute several cells at once.

// Inlining lets the compiler remove the branches that a helper's constant arguments decide.
#define INLINE static inline __attribute__((always_inline))

// A running maximum and minimum that skip missing values: one instruction, where fmax takes three.
INLINE reals higher(reals so_far, reals value) { return value > so_far ? value : so_far; }
INLINE reals lower(reals so_far, reals value) { return value < so_far ? value : so_far; }

#define one_if(condition) ((condition) ? (reals)1 : (reals)0)
INLINE reals or_zero(reals value) { return value == value ? value : (reals)0; }
