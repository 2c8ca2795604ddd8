#include "run/seam_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/text.hpp"
#include "raster/borrowed.hpp"

namespace rasterproc {
namespace {

constexpr Size largest_sample{160, 120};

/// The cells of every band of every output in `sample`, band after band.
std::vector<double> compute_sample(const Sweeper& sweeper, const Rect& sample, Size tile,
                                   JobContext& context) {
  const OpenedJob& opened = sweeper.opened();
  Raster raster{{sample.size()}, {}, sample.size()};
  for (const Graph::Output& output : opened.graph.outputs)
    raster.bands.insert(raster.bands.end(), output.values.size(), {PixelType::float64, NAN});
  std::vector<double> cells(raster.bands.size() * static_cast<std::size_t>(sample.area()));
  std::vector<View> views;
  while (views.size() < raster.bands.size())
    views.emplace_back(cells.data() + std::ssize(views) * sample.area(), sample.size());

  SweepRequest request{opened.graph, sample, opened.job.resources};
  request.resources.tile = tile;
  BorrowedSink sink(raster, sink_into(views), nullptr);
  sweeper.run(request, sink, context);
  return cells;
}

}  // namespace

void check_for_seams(const Sweeper& sweeper, const Plan& plan, JobContext& context) {
  const OpenedJob& opened = sweeper.opened();
  const std::vector<std::string> suspects = opened.graph.users_kernels();
  const auto is_read_once = [](const OpenedInput& input) {
    return Location(input.name).is_stream();
  };
  if (suspects.empty() || std::ranges::any_of(opened.inputs.rasters, is_read_once)) return;

  const Rect& window = plan.window;
  const Size size = intersection(whole(largest_sample), whole(window.size())).size();
  const Rect sample = moved(whole(size), window.x + (window.width - size.width) / 2,
                            window.y + (window.height - size.height) / 2);
  const Size large = intersection(whole(size), whole(plan.tile)).size();
  const Size small{(large.width / 3) | 1, (large.height / 3) | 1};  // odd, unlike any work-group
  const std::vector<double> first = compute_sample(sweeper, sample, large, context);
  const std::vector<double> second = compute_sample(sweeper, sample, small, context);

  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const auto [one, other] = std::ranges::mismatch(first, second, same);
  if (one == first.end()) return;
  const std::int64_t cell = (one - first.begin()) % sample.area();
  fail(ErrorKind::kernel,
       "the result of {} depends on the tiling: the cell {},{} is {:.9g} in tiles of {} x {}, and "
       "{:.9g} in tiles of {} x {}. A kernel sees one padded tile, so it must not read past its "
       "halo, nor compute with the tile's size or a work-item's position",
       join(suspects, " or "), sample.x + cell % size.width, sample.y + cell / size.width, *one,
       large.width, large.height, *other, small.width, small.height);
}

}  // namespace rasterproc
