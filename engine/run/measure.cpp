#include "run/measure.hpp"

#include <algorithm>
#include <cmath>

#include "core/location.hpp"
#include "plan/target.hpp"
#include "raster/statistics.hpp"
#include "run/job_sweep.hpp"

namespace rasterproc {
namespace {

class StatisticsSink final : public BlockSink {
 public:
  explicit StatisticsSink(Raster raster) : raster_(std::move(raster)) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] const Statistics& total() const { return total_; }

  Write encode(const Rect& cells, std::byte* block) override {
    return [this, bands = statistics_of(raster_, cells, block)] {
      for (const Statistics& band : bands) total_ += band;
    };
  }

 private:
  Raster raster_;
  Statistics total_;
};

/// The values that a kernel takes for one input, in all its nodes.
std::vector<std::size_t> values_taken(const Graph& graph, std::size_t kernel, std::size_t input) {
  std::vector<std::size_t> values;
  for (const Graph::Node& node : graph.nodes) {
    if (node.kernel != kernel) continue;
    const std::vector<std::size_t> layers =
        node.stacks.contains(input) ? node.stacks.at(input) : std::vector{node.inputs[input]};
    values.insert(values.end(), layers.begin(), layers.end());
  }
  return values;
}

void check_can_be_measured(const OpenedJob& opened, const std::string& interval) {
  for (const OpenedInput& input : opened.inputs.rasters) {
    const bool is_piece = input.held && *input.held != whole(opened.inputs.grid().size);
    if (!is_piece && !Location(input.name).is_stream()) continue;
    fail(ErrorKind::usage,
         "{} cannot be read whole beforehand, to find its lowest and highest value; give '{}' as "
         "LOW,HIGH",
         input.name, interval);
  }
}

Interval measure(OpenedJob job, std::vector<std::size_t> values, Device& device,
                 JobContext& context) {
  JobContext silent;
  const Target target = choose_target(job.graph, job.job.resources, device.limits().info, silent);
  const PixelType type =
      target.precision == Precision::float32 ? PixelType::float32 : PixelType::float64;
  job.window = whole(job.inputs.grid().size);
  job.cutline = nullptr;
  StatisticsSink sink({{job.window.size()},
                       {values.size(), Band{type, NAN}},
                       intersection(job.window, {0, 0, 512, 512}).size()});
  job.graph = job.graph.giving(std::move(values));
  sweep_into(sink, job, target, device, context);
  const Statistics& found = sink.total();
  return found.count > 0 ? Interval{found.lowest, found.highest} : Interval{};
}

}  // namespace

void measure_intervals(OpenedJob& opened, std::size_t index, Device& device, JobContext& context) {
  BoundKernel& kernel = opened.graph.kernels[index];
  while (!kernel.unmeasured.empty()) {
    const std::string name = kernel.unmeasured.front();
    check_can_be_measured(opened, name);
    const std::size_t input = kernel.file->header->measured_on.at(name);
    kernel.set_interval(name,
                        measure(opened, values_taken(opened.graph, index, input), device, context));
  }
}

}  // namespace rasterproc
