#pragma once

/* Marks what the shared library exports. All else in it is hidden. */
#if defined(__GNUC__)
#define RASTERPROC_API __attribute__((visibility("default")))
#else
#define RASTERPROC_API
#endif
