// What the kernels of a Queue are written in.
//
// On most devices a launch has a work-item for each item. OpenCL 1.2 orders nothing between
// work-groups, so items share a word only through the atomic functions below, and never infer from
// one word that another is written. A driver may cut long loops short, and a display may reset the
// device, so no item loops for long: it calls again(), and a later launch goes on.
//
// With SERIAL, a launch is one work-item that takes the items in order, and the CPU's other cores
// serve other queues. Then nothing is shared, and a core's data stays in its cache.

#ifdef HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double widest_real;
#else
typedef float widest_real;
#endif

#define INLINE static inline __attribute__((always_inline))

// A loop that is unrolled.
#define for_each_of(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

#define AGAIN global int *answer, int question
#define again() (*answer = question)

#ifdef SERIAL

#define MOST_ROUNDS INT_MAX
#define for_each(i, count) for (int i = 0; i < (count); ++i)
#define for_each_in(x, y, size) for_each(y, (size).s1) for_each(x, (size).s0)
#define for_each_group for_each
#define group_shared
#define synchronise_group()

INLINE int exchange(global int* word, int value) {
  const int old = *word;
  *word = value;
  return old;
}
#define fetch(word) (*(word))
#define fetch_add(word, more) exchange(word, *(word) + (more))
#define fetch_min(word, most) exchange(word, min(*(word), most))
#define compare_exchange(word, expected, value) exchange(word, *(word) == (expected) ? (value) : *(word))

#else

// llvmpipe allows a work-item 65,535 rounds in all, and a round may hold a loop over neighbours.
#define MOST_ROUNDS 2048
#define for_each(i, count) for (int i = get_global_id(0), once = i < (count); once; once = 0)
#define for_each_in(x, y, size) \
  for (int x = get_global_id(0) % (size).s0, y = get_global_id(0) / (size).s0, once = y < (size).s1; once; once = 0)
#define for_each_group(i, count) const int i = get_group_id(0);
#define group_shared local
#define synchronise_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define fetch(word) atomic_or(word, 0)
#define fetch_add atomic_add
#define fetch_min atomic_min
#define compare_exchange atomic_cmpxchg

#endif
