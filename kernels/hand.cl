//! rasterproc 1
//! about  Height above the nearest drainage: how far a cell lies above the stream that it drains to.
//! input  dem "Elevation"
//! output hand real unit_of dem "The height above the first stream cell downstream, on the conditioned surface"
//! param  threshold area = 1000 in [1, inf) "How much drains through a stream cell, at least"
//! param  conditioning {breach, fill, none} = breach "How water gets out of hollows; none is for a surface that has no false ones"
//! use    surface = breach_depressions(dem) if conditioning == conditioning_breach
//! use    surface = fill_depressions(dem) if conditioning == conditioning_fill
//! use    surface = dem if conditioning == conditioning_none
//! use    directions = flow_direction(surface)
//! use    upstream = flow_accumulation(directions) if !threshold_is_area
//! use    upstream = flow_accumulation(directions, unit = area) if threshold_is_area
//! use    stream = downstream(directions, upstream, surface, threshold = threshold)
//! halo   0

real pixel(PIXEL) { return surface(0, 0) - stream(0, 0); }
