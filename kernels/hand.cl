//! rasterproc 1
//! about  Height above the nearest drainage: how far a cell lies above the stream that it drains to.
//! input  dem "Elevation"
//! output hand real unit_of dem "The height above the first stream cell downstream, with depressions filled"
//! param  threshold int = 1000 in [1, inf) "How many cells drain through a stream cell, at least"
//! use    filled = fill_depressions(dem)
//! use    directions = flow_direction(filled)
//! use    upstream = flow_accumulation(directions)
//! use    stream = downstream(directions, upstream, filled, threshold = threshold)
//! halo   0

real pixel(PIXEL) { return filled(0, 0) - stream(0, 0); }
