#pragma once

/// Marks a function whose loops are worth a second copy for processors with AVX2. Both copies give
/// the same bits. Clang cannot clone a template, and ThreadSanitizer cannot start with clones.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define RP_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define RP_VECTORISED
#endif
