#pragma once

/* Marks what the shared library exports. All else in it is hidden. */
#if defined(_WIN32) && defined(RASTERPROC_EXPORTS)
#define RASTERPROC_API __declspec(dllexport)
#elif !defined(_WIN32) && defined(__GNUC__)
#define RASTERPROC_API __attribute__((visibility("default")))
#else
#define RASTERPROC_API
#endif
