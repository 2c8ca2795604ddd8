// Carries an observer's rays across one tile: see fan.hpp.
//
// A ray takes one crossing after another, each a whole column or row `ahead`, and keeps the
// steepest rise that it has met. A cell between two rays has the horizon between theirs.

#define BUNDLE_RAYS 32
#ifdef SERIAL
#define RAYS BUNDLE_RAYS  // That an item carries, besides the first of the next item's.
#else
#define RAYS 4
#endif

typedef struct {
  int ahead, aside;
  int first, last, least, most;
  int first_ray;
  float spacing, eye, target;
  float curve[2], range[2], stretch[2];
  float horizons[BUNDLE_RAYS + 1];
} bundle;

// A plane's `layout` is the index of the tile's first cell, and the steps ahead and aside.
#define index_in(layout, ahead, aside) ((layout).s0 + (ahead) * (layout).s1 + (aside) * (layout).s2)

// A count falls below 0 for a missing cell. `needed` holds the bits of floats that are not
// negative.
kernel void carry_rays(int bundle_count, int4 of_ground, int4 of_results, int takes_diagonals,
                       int gives_needed, global const bundle* restrict bundles,
                       global const float* restrict ground, global float* restrict later_horizons,
                       global int* restrict counts, global int* restrict needed) {
#pragma OPENCL FP_CONTRACT OFF
  for_each(item, bundle_count * (BUNDLE_RAYS / RAYS)) {
    const int index = item / (BUNDLE_RAYS / RAYS), before = item % (BUNDLE_RAYS / RAYS) * RAYS;
    global const bundle* own = bundles + index;
    const int tile_aside = own->aside;
    const float eye = own->eye, per_spacing = 1 / own->spacing;
    float slopes[RAYS + 1], curves[RAYS + 1], horizons[RAYS + 1];
    for (int ray = 0; ray <= RAYS; ++ray) {
      slopes[ray] = (own->first_ray + before + ray) * own->spacing;
      curves[ray] = own->curve[0] + own->curve[1] * slopes[ray] * slopes[ray];
      horizons[ray] = own->horizons[before + ray];
    }
    for (int crossing = own->first; crossing <= own->last; ++crossing) {
      const float ahead = crossing, per_crossing = 1 / ahead;
      const int line = crossing - own->ahead, widest = crossing - 1 + takes_diagonals;
      const int last = min(own->most, (int)ceil(slopes[RAYS] * ahead) - 1);
      for (int cell = max(own->least, (int)ceil(slopes[0] * ahead)); cell <= last; ++cell) {
        // This is no bound of the loop, since NVIDIA's 580 miscompiles max(max(a, -b), c).
        if ((int)abs(cell) > widest) continue;
        const float aside = cell;
        const float along = ahead * own->range[0] * (1 + aside * own->stretch[0]);
        const float across = aside * own->range[1] * (1 + ahead * own->stretch[1]);
        if (along * along + across * across > 1.000001f) continue;
        const int result = index_in(of_results, line, cell - tile_aside);
        const float height = ground[index_in(of_ground, line, cell - tile_aside)];
        if (isnan(height)) {
          fetch_min(&counts[result], -1);
          continue;
        }
        const float place =
            clamp((aside * per_crossing - slopes[0]) * per_spacing, 0.f, (float)RAYS);
        const int ray = min((int)place, RAYS - 1);
        const float horizon = horizons[ray] * (ray + 1 - place) + horizons[ray + 1] * (place - ray);
        const float lack =
            horizon * ahead -
            (height - eye - (own->curve[0] * ahead * ahead + own->curve[1] * aside * aside));
        if (lack <= own->target) fetch_add(&counts[result], 1);
        if (gives_needed) fetch_min(&needed[result], as_int(lack > 0 ? lack : 0.f));
      }
      for (int ray = 0; ray <= RAYS; ++ray) {
        const float aside = slopes[ray] * ahead, whole = floor(aside), part = aside - whole;
        const int at = index_in(of_ground, line, (int)whole - tile_aside);
        const float near = ground[at], far = ground[at + of_ground.s2];
        const float rise =
            (part > 0 ? near - eye + (far - near) * part : near - eye) * per_crossing -
            curves[ray] * ahead;
        horizons[ray] = rise > horizons[ray] ? rise : horizons[ray];
      }
    }
    for (int ray = before > 0; ray <= RAYS; ++ray)
      later_horizons[index * (BUNDLE_RAYS + 1) + before + ray] = horizons[ray];
  }
}
