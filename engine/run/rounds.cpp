#include "run/rounds.hpp"

#include "core/fail.hpp"

namespace rasterproc {
namespace {

Graph graph_of_round(const Graph& graph, const Phase& phase, std::int64_t steps, bool is_one_tile) {
  std::vector<Graph::Output> outputs;
  for (const std::size_t value :
       graph.loops[phase.loop.value()].after[static_cast<std::size_t>(steps - 1)])
    outputs.push_back({.values = {value}});
  Graph part = graph.with_outputs(std::move(outputs));
  return is_one_tile ? part.as_one_tile() : part;
}

Resources with_tile(Resources resources, std::optional<Size> tile) {
  if (tile) resources.tile = tile;
  return resources;
}

DevicePlan plan_of(const Sweeper& sweeper, const Phase& phase, const SweepRequest& request) {
  std::vector<FileLoad> sinks;
  for (const std::size_t value : request.graph.loops[phase.loop.value()].state)
    sinks.push_back(load_of(sweeper.opened().phases.store_of(value).raster(), true));
  JobContext silent;
  return sweeper.plan(request, std::move(sinks), silent);
}

/// In units of one light step on the tile's own cells. The halo shrinks from step to step, so half
/// of it is computed on average.
double time_for_each_step(const Round& round) {
  const Plan& plan = round.plan.summary();
  const double to_and_fro = plan.device.type == DeviceType::cpu ? 12 : 100;
  const double read = 1 / (1 - plan.halo_share);
  constexpr double cells_of_a_launch = 1 << 16;
  return (1 + read) / 2 + cells_of_a_launch / static_cast<double>(plan.tile.area()) +
         read * to_and_fro / static_cast<double>(round.steps);
}

}  // namespace

Round::Round(const Sweeper& sweeper, const Phase& phase, std::int64_t of_steps, bool is_one_tile)
    : steps(of_steps),
      graph(graph_of_round(sweeper.opened().graph, phase, steps, is_one_tile)),
      request{graph, phase.region,
              with_tile(sweeper.opened().job.resources,
                        is_one_tile ? std::optional(phase.region.size()) : std::nullopt)},
      plan(plan_of(sweeper, phase, request)) {}

std::unique_ptr<Round> best_round(const Sweeper& sweeper, const Phase& phase,
                                  std::int64_t most_steps, bool may_be_one_tile) {
  const OpenedJob& opened = sweeper.opened();
  const auto round_that_fits = [&](std::int64_t steps, bool is_one_tile) {
    try {
      auto round = std::make_unique<Round>(sweeper, phase, steps, is_one_tile);
      return round->plan.exceeds_host_ceiling() ? nullptr : std::move(round);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::budget) throw;
      return std::unique_ptr<Round>();
    }
  };
  std::int64_t steps =
      std::min<std::int64_t>(most_steps, std::ssize(opened.graph.loops[phase.loop.value()].after));
  // A CPU is faster with tiles that stay in its cache.
  const bool suits_device =
      sweeper.device().limits().info.type != DeviceType::cpu || phase.region.area() <= 1 << 21;
  if (may_be_one_tile && suits_device && steps > 1 && opened.graph.period == 0 &&
      !opened.job.resources.tile) {
    if (auto round = round_that_fits(steps, true)) return round;
  }
  std::unique_ptr<Round> best;
  for (; steps > 1; steps /= 2) {
    auto round = round_that_fits(steps, false);
    if (best && round && time_for_each_step(*round) >= time_for_each_step(*best)) break;
    if (round) best = std::move(round);
  }
  return best ? std::move(best) : std::make_unique<Round>(sweeper, phase, 1, false);
}

}  // namespace rasterproc
