#pragma once

/// Marks a function whose loops are worth a second copy for processors with AVX2. Both copies give
/// the same bits. Clang cannot make copies of a template, nor a sanitizer start up with them.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define RP_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define RP_VECTORISED
#endif
