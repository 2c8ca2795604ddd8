//! rasterproc 1
//! param  lift float = 3 "A parameter that an included file adds"

real lifted(PIXEL, int times) { return times * lift; }
