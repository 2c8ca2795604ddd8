//! rasterproc 1
//! about  Uses operations on the whole raster.
//! input  cover "Classes"
//! output patch float32 "The size of the cell's region, once the small ones are gone"
//! param  least int = 3 "Cells that a region needs"
//! use    sieved = sieve(cover, min_size = least)
//! use    _, cells = regions(sieved, diagonal = 1)
//! halo   0

real pixel(PIXEL) { return cells(0, 0) + sieved(0, 0) / 8; }
