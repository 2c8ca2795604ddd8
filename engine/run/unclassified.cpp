#include "run/unclassified.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "kernel/arguments.hpp"
#include "raster/statistics.hpp"

namespace rasterproc {
namespace {

/// The values that a sweep of the graph's outputs reads or computes.
std::set<std::size_t> values_swept(const Graph& graph) {
  std::set<std::size_t> values;
  for (const Graph::Output& output : graph.outputs)
    values.insert(output.values.begin(), output.values.end());
  const auto is_computed = [&](std::size_t value) {
    return values.contains(value) && !graph.is_source(value);
  };
  for (std::size_t i = graph.nodes.size(); i-- > 0;) {
    const Graph::Node& node = graph.nodes[i];
    if (std::ranges::none_of(node.outputs, is_computed)) continue;
    values.insert(node.inputs.begin(), node.inputs.end());
    for (const auto& [input, layers] : node.stacks) values.insert(layers.begin(), layers.end());
  }
  return values;
}

}  // namespace

Unclassified::Unclassified(const Graph& graph, Size window, Size block)
    : graph_(graph), raster_{{window}, {}, block} {
  const std::set<std::size_t> swept = values_swept(graph);
  std::map<std::size_t, std::size_t> marking_kernels;  // by the kernel that classifies
  Graph::Output marks;
  for (Graph::Node node : graph.nodes) {
    const BoundKernel& kernel = graph.kernels[node.kernel];
    const std::size_t classes = node.outputs[0];
    auto marking =
        swept.contains(classes) ? marking_unclassified(kernel, kernel.outputs[0]) : std::nullopt;
    if (!marking) continue;
    Graph& extended = extended_ ? *extended_ : extended_.emplace(graph);
    const auto [place, is_new] = marking_kernels.try_emplace(node.kernel, extended.kernels.size());
    if (is_new) extended.kernels.push_back(std::move(*marking));
    node.kernel = kernels_.emplace_back(place->second);
    node.outputs = {marks.values.emplace_back(extended.values.size())};
    extended.values.push_back(graph.values[classes]);
    extended.nodes.push_back(std::move(node));
    raster_.bands.push_back({PixelType::uint8, 0.0});
  }
  if (!extended_) return;
  std::vector<Graph::Output> outputs = graph.outputs;
  outputs.push_back(std::move(marks));
  extended_ = extended_->with_outputs(std::move(outputs));
}

std::vector<FileLoad> Unclassified::after(std::vector<FileLoad> sinks) const {
  if (extended_) sinks.push_back(load_of(raster_, false));
  return sinks;
}

std::vector<SweepOutput> Unclassified::after(std::vector<SweepOutput> outputs) {
  if (!extended_) return outputs;
  BlockSet& finished = finished_.emplace(*outputs[0].finished);
  has_skipped_ = finished.cells() > 0;
  outputs.push_back({this, &finished});
  return outputs;
}

BlockSink::Write Unclassified::encode(const Rect& cells, std::byte* block) {
  return [this, bands = statistics_of(raster_, cells, block)] {
    for (std::size_t band = 0; band < bands.size(); ++band)
      counts_[kernels_[band]] += static_cast<std::size_t>(bands[band].count);
  };
}

void Unclassified::warn(JobContext& context, const std::string& part) const {
  for (const auto& [kernel, count] : counts_) {
    if (count == 0) continue;
    const KernelFile& file = *graph().kernels[kernel].file;
    context.warn(
        "{} has no class for {}{}{}, which will be missing; add to its table, or give `--{}` as "
        "missing, keep or a value",
        file.title(), has_skipped_ ? "at least " : "", counted(count, "valid cell"),
        part.empty() ? "" : " of " + part, replaced(fallback_of(file)->name, "_", "-"));
  }
}

}  // namespace rasterproc
