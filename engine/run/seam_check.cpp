#include "run/seam_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/text.hpp"
#include "raster/borrowed.hpp"
#include "run/job_sweep.hpp"

namespace rasterproc {
namespace {

constexpr Size largest_sample{160, 120};

/// The cells of every band of every output in `sample`, band after band.
std::vector<double> compute_sample(const OpenedJob& opened, const Target& target,
                                   const Rect& sample, Size tile, Device& device,
                                   JobContext& context) {
  Raster raster{{sample.size()}, {}, sample.size()};
  for (const Graph::Output& output : opened.graph.outputs)
    raster.bands.insert(raster.bands.end(), output.values.size(), {PixelType::float64, NAN});
  std::vector<double> cells(raster.bands.size() * static_cast<std::size_t>(sample.area()));
  std::vector<View> views;
  while (views.size() < raster.bands.size())
    views.emplace_back(cells.data() + std::ssize(views) * sample.area(), sample.size());

  OpenedJob part = opened;
  part.window = sample;
  part.cutline = nullptr;
  part.job.resources.tile = tile;
  BorrowedSink sink(raster, sink_into(views), nullptr);
  sweep_into(sink, part, target, device, context);
  return cells;
}

}  // namespace

void check_for_seams(const OpenedJob& opened, const DevicePlan& plan, Device& device,
                     JobContext& context) {
  const std::vector<std::string> suspects = opened.graph.users_kernels();
  const auto is_read_once = [](const OpenedInput& input) {
    return Location(input.name).is_stream();
  };
  if (suspects.empty() || std::ranges::any_of(opened.inputs.rasters, is_read_once)) return;

  const Rect& window = opened.window;
  const Size size = intersection(whole(largest_sample), whole(window.size())).size();
  const Rect sample = moved(whole(size), window.x + (window.width - size.width) / 2,
                            window.y + (window.height - size.height) / 2);
  const Size large = intersection(whole(size), whole(plan.summary().tile)).size();
  const Size small{(large.width / 3) | 1, (large.height / 3) | 1};  // odd, unlike any work-group
  const std::vector<double> first =
      compute_sample(opened, plan.target(), sample, large, device, context);
  const std::vector<double> second =
      compute_sample(opened, plan.target(), sample, small, device, context);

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
