"""The built-in kernels' functions. `./dev gallery` makes this file from their headers."""

from collections.abc import Sequence
from typing import Any, Literal

from rasterproc._tables import Table

def aggregate(
    band: Any,
    *,
    size: float | str,
    stat: Literal["mean", "count", "sum", "stddev", "min", "max", "median", "mode"] = "mean",
    **options: Any,
) -> Any:
    """A raster of coarser cells, each a statistic of the valid cells that it holds.

    Args:
        band: Any values
        size: The side of a coarser cell
        stat: The statistic

    Returns:
        aggregate: The statistic

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def aspect(
    dem: Any,
    *,
    trigonometric: bool = False,
    zero_for_flat: bool = False,
    algorithm: Literal["horn", "zevenbergen_thorne"] = "horn",
    z_factor: float = 1.0,
    compute_edges: bool = False,
    **options: Any,
) -> Any:
    """The direction that the ground faces.

    Args:
        dem: Elevation
        trigonometric: Measure anticlockwise from east instead
        zero_for_flat: Give flat ground 0, instead of leaving it missing
        algorithm: How the gradient is estimated
        z_factor: Multiplies every height
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns:
        aspect: Degrees clockwise from north, from 0 to under 360

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def basins(
    directions: Any,
    *,
    codes: Literal["esri", "taudem", "grass", "whitebox", "pcraster"] = "esri",
    **options: Any,
) -> Any:
    """Numbers the areas that drain to the same cell.

    Args:
        directions: Flow directions, as flow_direction gives them
        codes: Whose numbers stand for the directions

    Returns:
        basins: The basin's number, from 1 in the row order of the cells where paths end

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def breach_depressions(
    dem: Any,
    *,
    radius: float | str = 100,
    max_depth: float | None = None,
    burn: Any = None,
    keep: Any = None,
    **options: Any,
) -> Any:
    """Cuts a way out of each hollow, as through a bridge or an embankment, and fills what is
    left.

    Args:
        dem: Elevation
        radius: How far from a pit a cut may reach
        max_depth: How deep a cut may be, in the heights' unit
        burn: Lines along which a cut costs nothing, such as known culverts
        keep: Points in depressions that are real sinks

    Returns the first, or `outputs`:
        breach_depressions: A surface on which every cell reaches an edge, a hole or a sink
            without climbing
        change: How far that lies above the input; negative in a cut

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def color_relief(
    band: Any,
    *,
    range: Any = None,
    ramp: Any = "terrain",
    steps: bool = False,
    shade: bool = False,
    variant: Literal["regular", "combined", "multidirectional", "igor"] = "regular",
    z_factor: float = 1.0,
    **options: Any,
) -> Any:
    """A colour picture, from a ramp of colours for values.

    Args:
        band: Elevation, or any values
        range: What 0% and 100% of the ramp stand for
        ramp: terrain, viridis, magma, red_blue, grey, or a colour file of gdaldem, QGIS or
            GMT
        steps: Take the colour at or below each value, without blending
        shade: Multiply the colours by a hillshade
        variant: The hillshade's way of shading
        z_factor: Multiplies every height for the hillshade

    Returns a colour picture:
        red: The colours
        green:
        blue:
        alpha:

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def contours(
    band: Any,
    *,
    interval: float | None = None,
    offset: float = 0.0,
    levels: Any = None,
    **options: Any,
) -> Table:
    """Contour lines, as features.

    Args:
        band: Elevation, or any values
        interval: The step from one level to the next
        offset: A level, from which the interval counts
        levels: The levels themselves

    Returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def convolve(band: Any, *, weights: Any, **options: Any) -> Any:
    """The sum of each cell of a window times its weight. Missing if any of them is.

    Args:
        band: Any values
        weights: The weights as they lie on the raster, not flipped

    Returns:
        convolve: The weighted sum

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def cost_distance(
    friction: Any,
    *,
    sources: Any,
    max_cost: float | None = None,
    dem: Any = None,
    codes: Literal["esri", "taudem", "grass", "whitebox", "pcraster"] = "esri",
    **options: Any,
) -> Any:
    """The least cost of travel to the nearest source, over ground of varying friction.

    Args:
        friction: The cost of each metre; missing cells are barriers
        sources: Points, lines or polygons, X,Y, or a raster or a step whose cells other than
            0 are sources
        max_cost: Beyond this, cells are missing, and are not read
        dem: Elevation, by which a step takes longer as the walk toward the source is steeper
        codes: Whose numbers stand for the directions

    Returns the first, or `outputs`:
        cost_distance: The least cost over steps to eight neighbours; missing where no source
            can be reached
        nearest: That source's number, from 1 in the file's order, or its value in a raster
        back: The direction of the first step toward it, as flow_direction gives them; 0 at a
            source

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def cost_paths(
    friction: Any,
    *,
    sources: Any,
    points: Any,
    max_cost: float | None = None,
    dem: Any = None,
    **options: Any,
) -> Table:
    """The cheapest way from each point to its nearest source, as features.

    Args:
        friction: The cost of each metre; missing cells are barriers
        sources: Points, lines or polygons, X,Y, or a raster or a step whose cells other than
            0 are sources
        points: Where the ways begin: points, a table with columns x and y or lon and lat, or
            X,Y
        max_cost: A point that costs more has no way, and cells beyond are not read
        dem: Elevation, by which a step takes longer as the walk toward the source is steeper

    Returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def curvature(
    dem: Any, *, z_factor: float = 1.0, compute_edges: bool = False, **options: Any
) -> Any:
    """How the ground bends: positive where it is convex.

    Args:
        dem: Elevation
        z_factor: Multiplies every height
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns the first, or `outputs`:
        profile: Down the slope
        tangential: Across the slope
        plan: Of the contour
        mean: The mean of all directions
        gaussian: The product of the greatest and the least

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def distance(
    band: Any, *, targets: Any = None, max_distance: float | str | None = None, **options: Any
) -> Any:
    """The exact distance to the nearest target, in the CRS's unit, or in metres on a degree grid
    or the true ground.

    Args:
        band: The targets, among other cells
        targets: The values that are targets; by default, all but 0
        max_distance: Beyond this, cells are missing; a bare number is in the distance's unit

    Returns the first, or `outputs`:
        distance: From the cell's centre to the nearest target's, in the CRS's unit or else
            metres
        nearest: That target's value

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def downstream(
    directions: Any,
    streams: Any,
    values: Any,
    *,
    threshold: float = 1.0,
    codes: Literal["esri", "taudem", "grass", "whitebox", "pcraster"] = "esri",
    **options: Any,
) -> Any:
    """The value at the first stream cell that each cell drains to.

    Args:
        directions: Flow directions, as flow_direction gives them
        streams: A mask of streams or gauges, or flow accumulation
        values: The values to look up
        threshold: The least value of a stream cell
        codes: Whose numbers stand for the directions

    Returns:
        downstream: That of the first stream cell on the path, or else of its last cell

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def fill_depressions(
    dem: Any, *, max_depth: float | None = None, keep: Any = None, **options: Any
) -> Any:
    """Raises each hollow to the height at which it overflows.

    Args:
        dem: Elevation
        max_depth: A depression that is deeper is a real sink, and drains to its lowest cell;
            in the heights' unit
        keep: Points in depressions that are real sinks

    Returns the first, or `outputs`:
        fill_depressions: The lowest surface on which every cell reaches an edge, a hole or a
            sink without climbing
        depth: How far that lies above the input

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def fill_voids(band: Any, *, radius: float | str = 100, **options: Any) -> Any:
    """Fills holes from the nearest valid cell in each of eight directions. Valid cells stay.

    Args:
        band: Elevation, or any values
        radius: How far to look for a valid cell

    Returns:
        fill_voids: The values, with holes filled

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def flow_accumulation(
    directions: Any,
    *,
    codes: Literal["esri", "taudem", "grass", "whitebox", "pcraster"] = "esri",
    weights: Any = None,
    unit: Literal["cells", "area"] = "cells",
    **options: Any,
) -> Any:
    """How many cells drain through each, or their area, or the sum of their weights.

    Args:
        directions: Flow directions, as flow_direction gives them
        codes: Whose numbers stand for the directions
        weights: A raster or a step whose values are summed in place of 1; a missing one
            counts as 0
        unit: Whether a cell counts as 1, or as its area in square metres

    Returns:
        flow_accumulation: The cells upstream, and the cell itself

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def flow_direction(
    dem: Any,
    *,
    codes: Literal["esri", "taudem", "grass", "whitebox", "pcraster"] = "esri",
    **options: Any,
) -> Any:
    """The neighbour to which each cell drains (D8), across flats too.

    Args:
        dem: Elevation, with its depressions filled
        codes: Whose numbers stand for the directions

    Returns:
        flow_direction: In ESRI's codes E 1, SE 2, S 4, SW 8, W 16, NW 32, N 64, NE 128; 0
            where a path ends

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def focal(
    band: Any,
    *,
    stat: Literal[
        "mean", "sum", "min", "max", "range", "stddev", "median", "mode", "percentile"
    ] = "mean",
    radius: float | str = 1,
    shape: Literal["square", "circle"] = "square",
    percentile: float = 50.0,
    fill: bool = False,
    **options: Any,
) -> Any:
    """A statistic of the valid cells round each cell.

    Args:
        band: Any values
        stat: The statistic
        radius: How far the window reaches from its centre
        shape: The window's shape
        percentile: Which percentile, for that statistic
        fill: Give a missing cell the statistic too

    Returns:
        focal: The statistic

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def gaussian(band: Any, *, sigma: float | str = 1, **options: Any) -> Any:
    """Smooths with a bell curve, over the valid cells.

    Args:
        band: Any values
        sigma: The bell's standard deviation

    Returns:
        gaussian: The weighted mean

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def geomorphons(dem: Any, *, radius: float | str = 10, flat: float = 1.0, **options: Any) -> Any:
    """Ten landforms, by whether the ground is higher, lower or level in eight directions.

    Args:
        dem: Elevation
        radius: Cells nearer than this are looked at
        flat: Angles up to this are level, in degrees

    Returns:
        geomorphons: The landform

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def hand(
    dem: Any,
    *,
    threshold: float | str = 1000,
    conditioning: Literal["breach", "fill", "none"] = "breach",
    **options: Any,
) -> Any:
    """Height above the nearest drainage: how far a cell lies above the stream that it drains to.

    Args:
        dem: Elevation
        threshold: How much drains through a stream cell, at least
        conditioning: How water gets out of hollows; none is for a surface that has no false
            ones

    Returns:
        hand: The height above the first stream cell downstream, on the conditioned surface

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def hillshade(
    dem: Any,
    *,
    azimuth: float = 315.0,
    altitude: float = 45.0,
    variant: Literal["regular", "combined", "multidirectional", "igor"] = "regular",
    algorithm: Literal["horn", "zevenbergen_thorne"] = "horn",
    z_factor: float = 1.0,
    compute_edges: bool = False,
    **options: Any,
) -> Any:
    """Shaded relief.

    Args:
        dem: Elevation
        azimuth: Where the light comes from, in degrees clockwise from north; not for
            multidirectional
        altitude: Its height above the horizon, in degrees
        variant: The way of shading
        algorithm: How the gradient is estimated
        z_factor: Multiplies every height
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns:
        hillshade: Brightness, from 1 to 255

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def horizon(
    dem: Any, *, azimuth: float, radius: float | str = "20km", near_cells: int = 128, **options: Any
) -> Any:
    """How high the ground stands in one direction, as far as the eye can see.

    Args:
        dem: Elevation
        azimuth: Where to look, in degrees clockwise from north
        radius: How far to look
        near_cells: How far rays are exact; beyond, they use means of cells

    Returns:
        horizon: The largest angle above the level, in degrees

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def local_dominance(
    dem: Any,
    *,
    min_radius: float | str = 10,
    max_radius: float | str = 20,
    observer_height: float = 1.7,
    **options: Any,
) -> Any:
    """How far an observer on a cell looks down on the ground round it.

    Args:
        dem: Elevation
        min_radius: The nearest ground that counts
        max_radius: The farthest
        observer_height: In the unit of the heights

    Returns:
        local_dominance: 1 on flat ground, more on a mound, less in a hollow

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def local_relief(band: Any, *, radius: float | str = 20, **options: Any) -> Any:
    """Small features without the large: each cell less the mean of the square round it.

    Args:
        band: Elevation
        radius: How far the square reaches from its centre

    Returns:
        local_relief: Height above the mean

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def mstp(dem: Any, *, lightness: float = 1.2, **options: Any) -> Any:
    """How much each cell stands out at three scales: broad in red, middle in green, fine in
    blue.

    It is the "multiscale topographic position" of Lindsay, Cockburn and Russell (2015).

    Args:
        dem: Elevation
        lightness: Larger values give a lighter picture

    Returns a colour picture:
        red: The colours
        green:
        blue:
        alpha:

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def polygons(band: Any, *, diagonal: bool = False, **options: Any) -> Table:
    """A polygon for each region of connected cells with equal values, as features.

    Args:
        band: Classes, or a mask
        diagonal: Let cells connect at their corners too, which gives multipolygons

    Returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def reclassify(band: Any, *, table: Any, others: float | str | None = None, **options: Any) -> Any:
    """Classes, from a table of ranges of values.

    Args:
        band: Any values
        table: Rows of low,high,value or of old,new, and perhaps a label
        others: What a cell in no class gets: missing, keep or a value. By default it is
            missing, with a warning

    Returns:
        reclassify: The class

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def regions(band: Any, *, diagonal: bool = False, **options: Any) -> Any:
    """Numbers the regions of connected cells with equal values.

    Args:
        band: Classes, or a mask
        diagonal: Let cells connect at their corners too

    Returns the first, or `outputs`:
        regions: The region's number, from 1 in the row order of first cells
        size: How many cells the region has

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def roughness(dem: Any, *, compute_edges: bool = False, **options: Any) -> Any:
    """The highest less the lowest of a cell and its eight neighbours.

    Args:
        dem: Elevation
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns:
        roughness: The range of the nine

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def sample(
    band: Any,
    *,
    points: Any,
    bilinear: bool = False,
    spacing: float | str | None = None,
    **options: Any,
) -> Table:
    """The values at points, or profiles along lines, as a table.

    Args:
        band: Any values
        points: Points or lines, a table with columns x and y or lon and lat, or X,Y
        bilinear: Interpolate between the four nearest centres
        spacing: From one row of a profile to the next; by default a cell

    Returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def series(
    values: Any, *, stat: str | Sequence[str] = "mean", percentile: float = 50.0, **options: Any
) -> Any:
    """A statistic of each cell's valid values in a stack of layers, such as dates.

    Args:
        values: The layers
        stat: The statistic, or several with commas between them
        percentile: Which percentile, for that statistic

    Returns:
        series: The statistic

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def shadow(
    dem: Any,
    *,
    azimuth: float = 315.0,
    altitude: float = 45.0,
    time: Any = None,
    radius: float | str = "20km",
    near_cells: int = 128,
    **options: Any,
) -> Any:
    """Where the ground hides the sun.

    Args:
        dem: Elevation
        azimuth: Where the sun stands, in degrees clockwise from north
        altitude: Its height above the horizon, in degrees
        time: When, instead of those two angles
        radius: The longest shadow
        near_cells: How far rays are exact; beyond, they use means of cells

    Returns:
        shadow: 1 in shadow, 0 in sunlight

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def sieve(band: Any, *, min_size: int, diagonal: bool = False, **options: Any) -> Any:
    """Merges small regions into their largest neighbours, as gdal_sieve does.

    Args:
        band: Classes, or a mask
        min_size: How many cells a region needs to stay
        diagonal: Let cells connect at their corners too

    Returns:
        sieve: The values, without the small regions

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def slope(
    dem: Any,
    *,
    unit: Literal["degree", "percent"] = "degree",
    algorithm: Literal["horn", "zevenbergen_thorne"] = "horn",
    z_factor: float = 1.0,
    compute_edges: bool = False,
    **options: Any,
) -> Any:
    """The steepness of the ground.

    Args:
        dem: Elevation
        unit: Unit of the result
        algorithm: How the gradient is estimated
        z_factor: Multiplies every height
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns:
        slope: Slope, in degrees or percent

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def smooth(dem: Any, *, contrast: float = 0.3, **options: Any) -> Any:
    """One step of a diffusion that evens out noise and keeps edges. Give it --repeat, such as
    20.

    Args:
        dem: Elevation, or any other quantity
        contrast: A rise to the next cell of well over this is an edge, and stays; in the
            values' unit

    Returns:
        smooth: The smoother surface

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def steepest_descent(
    dem: Any,
    *,
    codes: Literal["esri", "taudem", "grass", "whitebox", "pcraster"] = "esri",
    **options: Any,
) -> Any:
    """The neighbour that lies most steeply below each cell (D8). flow_direction drains flats
    too.

    Args:
        dem: Elevation
        codes: Whose numbers stand for the directions

    Returns the first, or `outputs`:
        steepest_descent: In ESRI's codes E 1, SE 2, S 4, SW 8, W 16, NW 32, N 64, NE 128; 0
            for none. At a flat's rim, the way off it
        flat: 1 on a flat or in a pit, 2 if also beside higher ground, and otherwise 0

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def streams(
    dem: Any,
    *,
    threshold: float | str = 1000,
    conditioning: Literal["breach", "fill", "none"] = "breach",
    **options: Any,
) -> Any:
    """The network of streams, as cells, or as lines if the output is a vector format.

    Args:
        dem: Elevation
        threshold: How much drains through a stream cell, at least
        conditioning: How water gets out of hollows; none is for a surface that has no false
            ones

    Returns:
        streams: Strahler's order, and missing off the streams

    With `as_features=True` it returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def sun(
    dem: Any,
    *,
    day: Any = None,
    first_day: Any = None,
    last_day: Any = None,
    radius: float | str = "20km",
    directions: int = 48,
    albedo: float = 0.2,
    weather: Any = None,
    turbidity: float = 3.0,
    algorithm: Literal["horn", "zevenbergen_thorne"] = "horn",
    near_cells: int = 128,
    **options: Any,
) -> Any:
    """The sunlight that the ground gets, with the shadows of its horizon. The sky is clear,
    unless a weather file is given.

    Args:
        dem: Elevation
        day: One day, instead of the next two
        first_day: The first day; by default 1 January
        last_day: The last day, which may be after New Year; by default 31 December
        radius: How far to look for the horizon
        directions: How many rays find it
        albedo: The share of light that the ground reflects
        weather: An EPW file or PVGIS's typical year, to whose monthly light that of a clear
            sky is scaled
        turbidity: Linke's turbidity of the air: 2 in high mountains, 5 in a hazy city
        algorithm: How the gradient is estimated
        near_cells: How far rays are exact; beyond, they use means of cells

    Returns the first, or `outputs`:
        total: All light on the cell's own slope, in kWh/m²
        direct: That from the sun's disc
        diffuse: That from the sky
        reflected: That from the ground round it
        hours: Hours of direct sun under a clear sky, whatever the weather

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def svf(
    dem: Any,
    *,
    radius: float | str = 10,
    directions: int = 16,
    min_radius: float | str = 1,
    **options: Any,
) -> Any:
    """The sky-view factor, and the openness upward and downward.

    Args:
        dem: Elevation
        radius: How far to look
        directions: How many rays to look along
        min_radius: Nearer ground is passed over, which lessens noise

    Returns the first, or `outputs`:
        svf: The share of the sky that can be seen, from 0 to 1
        openness: The mean angle from the zenith to the horizon, in degrees
        negative_openness: The same from the nadir, under the ground

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def tabulate(
    band: Any,
    *,
    zones: Any = None,
    cells: Literal["fraction", "centre", "touched"] = "fraction",
    bin_width: float | None = None,
    **options: Any,
) -> Table:
    """The area of each class in each zone, or of each change from one class to another, as a
    table.

    Args:
        band: Classes, or with a bin width any values
        zones: Polygons, lines or points, or a raster or a step whose values are zones; by
            default the raster is one
        cells: How much a cell counts for a polygon: the share that it covers, or all if it
            holds the centre, or touches it
        bin_width: Count values in bins this wide, from 0

    Returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def tpi(dem: Any, *, compute_edges: bool = False, **options: Any) -> Any:
    """The topographic position index: a cell less the mean of its eight neighbours.

    Args:
        dem: Elevation
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns:
        tpi: Height above the neighbours

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def tri(
    dem: Any,
    *,
    method: Literal["riley", "wilson"] = "riley",
    compute_edges: bool = False,
    **options: Any,
) -> Any:
    """The terrain ruggedness index: how much a cell differs from its eight neighbours.

    Args:
        dem: Elevation
        method: The root of the summed squares, or the mean absolute difference
        compute_edges: Give every valid cell a value, also at the edges and beside holes

    Returns:
        tri: Ruggedness

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def twi(
    dem: Any,
    *,
    conditioning: Literal["breach", "fill", "none"] = "breach",
    routing: Literal["mfd", "d8"] = "mfd",
    **options: Any,
) -> Any:
    """The topographic wetness index: high where much water gathers and the ground is level.

    Args:
        dem: Elevation
        conditioning: How water gets out of hollows; none is for a surface that has no false
            ones
        routing: Whether water spreads to all lower neighbours, or takes the steepest way

    Returns:
        twi: The logarithm of the upstream area for each metre of width, over the slope's
            tangent

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def upslope_area(
    dem: Any,
    *,
    exponent: float = 1.1,
    conditioning: Literal["breach", "fill", "none"] = "breach",
    **options: Any,
) -> Any:
    """The area that drains through each cell, if water spreads to all lower neighbours.

    Args:
        dem: Elevation
        exponent: A neighbour's share goes with its gradient to this power
        conditioning: How water gets out of hollows; none is for a surface that has no false
            ones

    Returns:
        upslope_area: The cell's own area, and all that it receives

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def vat(
    dem: Any, *, preset: Literal["general", "flat", "steep"] = "general", **options: Any
) -> Any:
    """Relief for archaeologists: shade, slope, openness and sky view in one grey picture.

    It is the "visualisation for archaeological topography" of Kokalj and Somrak (2019).

    Args:
        dem: Elevation
        preset: The kind of terrain

    Returns:
        vat: Brightness, from 0 to 1

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def viewshed(
    dem: Any,
    *,
    observers: Any,
    height: float | str = 2,
    target_height: float | str = 0,
    radius: float | str | None = None,
    refraction: float = 0.14285714285714285,
    **options: Any,
) -> Any:
    """How many observers can see each cell, over a curved Earth.

    Args:
        dem: Elevation, with any trees and buildings that hide things
        observers: Points, a table with columns x and y or lon and lat, or X,Y
        height: Of an observer above the ground
        target_height: Of what it looks at, above the ground
        radius: How far an observer sees; by default without limit. Nothing beyond is read
        refraction: How much the air bends a sight line, as a share of the Earth's curve

    Returns the first, or `outputs`:
        viewshed: The number of observers that see a target there; 0 beyond every radius
        needed: The least height above the ground at which one would; missing beyond every
            radius

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def watersheds(
    dem: Any,
    *,
    points: Any,
    snap: float | str = 10,
    conditioning: Literal["breach", "fill", "none"] = "breach",
    **options: Any,
) -> Any:
    """The land that drains to each gauge, as cells, or as polygons if the output is a vector
    format.

    Args:
        dem: Elevation
        points: The gauges: points, a table with columns x and y or lon and lat, or X,Y
        snap: How far a point may move to reach its stream
        conditioning: How water gets out of hollows; none is for a surface that has no false
            ones

    Returns:
        watersheds: The number of the first gauge downstream, from 1 in the file's order

    With `as_features=True` it returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """

def zonal(
    band: Any,
    *,
    zones: Any = None,
    stat: str | Sequence[str] = "count,mean,stddev,min,max",
    cells: Literal["fraction", "centre", "touched"] = "fraction",
    weights: Any = None,
    **options: Any,
) -> Table:
    """Statistics of the cells in each zone, as a table.

    Args:
        band: Any values
        zones: Polygons, lines or points, or a raster or a step whose values are zones; by
            default the raster is one
        stat: Any of count, sum, area, volume, mean, stddev, min, max, range, variety, median,
            p90 and the like, mode and valid
        cells: How much a cell counts for a polygon: the share that it covers, or all if it
            holds the centre, or touches it
        weights: A raster or a step that multiplies each cell's weight in a mean, a spread, a
            percentile or a mode

    Returns a Table.

    Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`.
    """
