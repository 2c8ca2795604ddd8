#include "whole/fan.hpp"

namespace rasterproc::operations {

double Observer::half_chord(std::size_t axis, double other) const {
  if (std::isinf(radius[axis])) return HUGE_VAL;
  const ByAxis<double> most{radius[0] / (1 - std::abs(stretch) * radius[1]), radius[1]};
  const double left = 1 + 1e-5 - std::pow(other / most[1 - axis], 2);
  return left < 0 ? -1 : most[axis] * std::sqrt(left);
}

Fan::Fan(const Observer& observer, Heading heading)
    : observer_(observer),
      heading_(heading),
      crossings_(observer.extent[heading.axis][heading.sign > 0 ? 1 : 0]),
      half_(static_cast<int>(
          divide_up(std::max<std::int64_t>(2 * crossings_, 100) + 1, Bundle::rays))) {}

void Fan::for_each_bundle(const Rect& tile,
                          const std::function<void(int, const Bundle&, bool)>& take) const {
  const std::size_t axis = heading_.axis;
  const std::size_t across = heading_.across();
  const ByAxis<std::int64_t> corner{tile.x - observer_.cell[0], tile.y - observer_.cell[1]};
  const ByAxis<std::int64_t> size{tile.width, tile.height};
  const std::int64_t ahead = heading_.sign > 0 ? corner[axis] : 1 - corner[axis] - size[axis];
  const std::int64_t first = std::max<std::int64_t>(ahead, 1);
  const std::int64_t last = std::min(ahead + size[axis] - 1, crossings_);
  if (first > last) return;
  const auto chord = static_cast<std::int64_t>(std::min(
      observer_.half_chord(across, static_cast<double>(first)), static_cast<double>(last)));
  const std::int64_t least = std::max(corner[across], -observer_.extent[across][0]);
  const std::int64_t most =
      std::min(corner[across] + size[across] - 1, observer_.extent[across][1]);
  if (least > most || chord < 0) return;

  const auto both = [&](const ByAxis<double>& values) {
    return ByAxis<float>{static_cast<float>(values[axis]), static_cast<float>(values[across])};
  };
  const double spacing = 1.0 / (half_ * Bundle::rays - 1);
  Bundle bundle{.ahead = static_cast<int>(ahead),
                .aside = static_cast<int>(corner[across]),
                .first = static_cast<int>(first),
                .last = 0,
                .least = static_cast<int>(least),
                .most = static_cast<int>(most),
                .first_ray = 0,
                .spacing = static_cast<float>(spacing),
                .eye = observer_.eye,
                .target = observer_.target,
                .curve = both(observer_.curve),
                .range = both({1 / observer_.radius[0], 1 / observer_.radius[1]}),
                .stretch = both({observer_.stretch * (axis == 0 ? 1 : heading_.sign), 0}),
                .horizons = {}};

  // A bundle that comes within a cell of these has done so in each earlier tile on its way.
  const auto low = static_cast<double>(std::max(least, -chord) - 1);
  const auto high = static_cast<double>(std::min(most, chord) + 1);
  if (low > high) return;
  const double width = spacing * Bundle::rays;
  const auto bundle_at = [&](double slope) {
    return static_cast<int>(std::floor(std::clamp(slope, -2.0, 2.0) / width));
  };
  const int from = std::max(bundle_at(low / static_cast<double>(low < 0 ? first : last)), -half_);
  const int to =
      std::min(bundle_at(high / static_cast<double>(high > 0 ? first : last)), half_ - 1);
  for (int place = from; place <= to; ++place) {
    const double leaves = place > 0    ? high / (place * width)
                          : place < -1 ? low / ((place + 1) * width)
                                       : HUGE_VAL;
    bundle.first_ray = place * Bundle::rays;
    bundle.last = static_cast<int>(std::min(leaves, static_cast<double>(last)));
    if (bundle.last >= first) take(place + half_, bundle, bundle.last == last);
  }
}

}  // namespace rasterproc::operations
