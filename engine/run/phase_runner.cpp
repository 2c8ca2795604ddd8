#include "run/phase_runner.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "budget/bill.hpp"
#include "core/pixel_type.hpp"
#include "job/output_layout.hpp"
#include "options/values.hpp"
#include "os/system.hpp"
#include "plan/limits.hpp"
#include "resume/fingerprint.hpp"
#include "run/operation_phase.hpp"
#include "run/recovery.hpp"
#include "run/unclassified.hpp"

namespace rasterproc {
namespace {

using Derived = Graph::Derivation::Kind;

/// An operation's result is a store, as a copy is.
Derived kind_of(const Graph& graph, std::size_t value) {
  return graph.values[value].derivation ? graph.values[value].derivation->kind : Derived::copy;
}

void check_can_be_measured(const OpenedJob& opened, std::size_t value) {
  const Rect all = whole(opened.inputs.grid().size);
  const auto is_partial = [&](const OpenedInput& input) {
    return input.held.value_or(all) != all || Location(input.name).is_stream();
  };
  const auto input = std::ranges::find_if(opened.inputs.rasters, is_partial);
  if (input == opened.inputs.rasters.end() || opened.phases.giving(value).region != all) return;
  const std::string& interval = opened.graph.values[value].name;
  if (interval.empty())
    fail(ErrorKind::usage,
         "{} cannot be read whole beforehand, to take its statistics; give those as numbers",
         input->name);
  fail(ErrorKind::usage,
       "{} cannot be read whole beforehand, to find its lowest and highest value; give '{}' as "
       "LOW,HIGH",
       input->name, interval);
}

}  // namespace

PhaseRunner::PhaseRunner(const OpenedJob& opened, Device& device, JobContext& context,
                         WorkFolder* work)
    : opened_(opened),
      phases_(opened.phases),
      work_(work),
      scratch_(work != nullptr ? work->scratch() : temporary_folder_of(opened.job)),
      limits_(limits_for(device.limits(), opened.job.resources)),
      products_{StoreMemory(host_ceiling_bytes(limits_))},
      sweeper_(opened, products_, device, context) {
  products_.numbers = opened.measurements.numbers;
  for (const auto& [value, numbers] : products_.numbers) made_.insert(value);
  for (const Phase& phase : phases_.earlier()) bills_.push_back(bill_of(phase));
  for (const PhasePlan& bill : bills_) {
    products_.memory.leave_free(
        bill.host_bytes + (limits_.host_covers_device ? bill.device_bytes : 0), limits_.threads);
  }
}

OperationBudget PhaseRunner::budget_of(const Phase& phase, const Limits& limits) const {
  return with_error_prefix(ErrorKind::budget, phase.name, [&] {
    return plan_operation(limits, phase.load, opened_.job.resources.tile);
  });
}

PhasePlan PhaseRunner::bill_of(const Phase& phase) const {
  const OperationBudget budget = phase.node ? budget_of(phase, limits_) : OperationBudget{};
  PhasePlan bill{phase.name,          budget.tile,       phase.cells(),
                 budget.device_bytes, budget.host_bytes, phase.temporary_bytes};
  if (phase.node) return bill;
  const Graph part = opened_.graph.with_outputs(phase.swept);
  const auto plan_of_sweep = [&] {
    std::vector<FileLoad> sinks;
    for (const std::size_t value : phase.gives) sinks.push_back(load_for(value));
    const Unclassified unclassified(part, phase.region.size(), sinks[0].block);
    JobContext silent;
    return sweeper_
        .plan(request_for(phase, unclassified.graph()), unclassified.after(sinks), silent)
        .summary();
  };
  const Plan plan = phase.loop ? plan_of_round(phase) : plan_of_sweep();
  bill.tile = plan.tile;
  bill.host_bytes = plan.bill.host_total;
  (part.only_copies() && !phase.loop ? bill.host_bytes : bill.device_bytes) +=
      plan.bill.device_total;
  return bill;
}

Plan PhaseRunner::with_phases(Plan last) const {
  last.phases = bills_;
  last.temporary_bytes = phases_.temporary_bytes();
  int copying_sweeps = 0;
  for (const Phase& phase : phases_.earlier()) {
    if (phase.node) {
      const OperationBudget budget = budget_of(phase, limits_);
      last.operations.push_back({phase.name, budget.tile, budget.threads,
                                 phase.sweeps + copying_sweeps, budget.host_bytes});
    }
    copying_sweeps = !phase.node && kind_of(opened_.graph, phase.gives[0]) == Derived::copy ? 1 : 0;
  }
  return last;
}

void PhaseRunner::begin(JobContext& context) {
  if (phases_.temporary_bytes() > 0)
    check_temporary_space(scratch_, phases_.temporary_bytes(), context);
  if (work_ != nullptr) work_->begin(context);
}

void PhaseRunner::run(ProgressShare& progress) {
  make(phases_.last().needs, progress);
  progress.finish();
}

void PhaseRunner::measure(ProgressShare& progress) { make(phases_.statistics(), progress); }

Measurement PhaseRunner::measure_part(ProgressShare& progress) {
  const GivenMeasurements& given = opened_.measurements;
  const Phase& phase =
      given.next_statistics ? phases_.giving(*given.next_statistics) : phases_.last();
  const Rect cells =
      given.next_statistics ? phase.region : intersection(opened_.window, opened_.selected);
  if (cells.empty()) return {};
  make(phase.needs, progress);
  const Graph part =
      opened_.graph.with_outputs(given.next_statistics ? phase.swept : opened_.graph.outputs);
  std::unique_ptr<Destination> destination;
  if (given.next_statistics) {
    destination =
        statistics_for(part.values[*given.next_statistics], cells.size(), sweeper_.precision());
  } else {
    Delivery delivery = opened_.delivery();
    delivery.window = cells;
    destination =
        opened_.consumers[0]->start({lay_out(opened_, delivery, sweeper_.precision())[0].raster,
                                     {cells.x, cells.y},
                                     progress.context,
                                     nullptr,
                                     true});
  }
  auto& reducer = dynamic_cast<Reducer&>(*destination);
  for (const Measurement& earlier :
       given.next_statistics ? given.of_statistics.at(*given.next_statistics) : given.of_table)
    reducer.take(earlier);
  BlockSet finished = reducer.restored().moved_to(cells);
  sweeper_.run(
      {part, cells, opened_.job.resources, given.next_statistics ? nullptr : opened_.cutline.get()},
      {{&reducer, &finished}}, progress.context, record_, [] {});
  return reducer.measurement();
}

Outcome PhaseRunner::outcome() const {
  return SweepRecord{record_.usage, {}, record_.replans}.outcome();
}

std::vector<const Phase*> PhaseRunner::pending(const Values& wanted, JobContext& context) {
  std::set<std::size_t> needed(wanted.begin(), wanted.end());
  std::vector<const Phase*> phases;
  for (std::size_t i = phases_.earlier().size(); i-- > 0;) {
    const Phase& phase = phases_.earlier()[i];
    const auto is_lacking = [&](std::size_t value) {
      return needed.contains(value) && !is_made(value, context);
    };
    if (std::ranges::count_if(phase.gives, is_lacking) == 0) continue;
    for (const std::size_t value : phase.needs) {
      if (std::ranges::count(phase.inner, value) == 0) needed.insert(value);
    }
    phases.push_back(&phase);
  }
  std::ranges::reverse(phases);
  return phases;
}

void PhaseRunner::make(const Values& wanted, ProgressShare& progress) {
  // Each value goes when the last phase that takes it has run, and what an earlier run has finished
  // counts as done.
  std::multiset<std::size_t> takers(phases_.last().needs.begin(), phases_.last().needs.end());
  std::int64_t cells_to_do = 0;
  Values all = phases_.last().needs;
  all.insert(all.end(), wanted.begin(), wanted.end());
  for (const Phase* phase : pending(all, progress.context)) {
    takers.insert(phase->needs.begin(), phase->needs.end());
    cells_to_do += phase->cells();
  }
  if (!phases_.earlier().empty()) progress.reach(phases_.earlier_cells() - cells_to_do);

  for (const Phase* phase : pending(wanted, progress.context)) {
    const auto run = phase->node   ? &PhaseRunner::operate
                     : phase->loop ? &PhaseRunner::repeat
                                   : &PhaseRunner::sweep;
    (this->*run)(*phase, progress);
    if (!path_of(phase->gives[0]).empty()) opened_.check_inputs_unchanged(opened_.window);
    for (const std::size_t value : phase->gives) complete(value);
    Values spent;
    for (const std::size_t value : phase->needs) {
      if (const auto taker = takers.find(value); taker != takers.end()) takers.erase(taker);
      if (!takers.contains(value) && !products_.numbers.contains(value)) spent.push_back(value);
    }
    save_stores(spent);
    for (const std::size_t value : spent) release(value);
    // The next phase is billed for the whole ceiling, and may allocate on other threads' heaps.
    if (opened_.job.resources.host_memory_bytes) os::return_free_memory();
  }
}

// An operation cannot go on from part of its result, so after a failure it starts again.
void PhaseRunner::operate(const Phase& phase, ProgressShare& progress) {
  OperationRun run{phase, budget_of(phase, limits_), phase.gives, scratch_,
                   [&](std::size_t value, const std::vector<Rect>& cells) {
                     copy_on_demand(value, cells, progress.context);
                   }};
  std::erase_if(run.results, [this](std::size_t value) { return made_.contains(value); });
  opened_.inputs.cache.resampler.release();
  sweeper_.device().free_recycled();
  Recovery recovery(sweeper_.device(), progress.context, record_);
  for (const std::int64_t before = progress.done();; progress.go_back_to(before)) {
    try {
      for (const std::size_t value : run.results) {
        release(value);
        open_store(value, run.budget.block, progress.context);
      }
      run_operation(opened_, run, products_, sweeper_.device(), record_.usage, progress);
      return progress.reach(before + phase.cells());
    } catch (const Error& error) {
      for (const std::size_t value : run.results) release(value);
      if (!recovery.may_help(error)) throw;
      const std::optional<double> share = recovery.after(error, false);
      if (!share)
        fail(error.kind(),
             "{}. It went on failing with a plan of {}; free some of the device's memory, or "
             "choose another `--device`",
             error.what(), format_bytes(run.budget.device_bytes));
      // Less than this would make tiles that are nearly all border.
      constexpr std::uint64_t least_bytes = 256 * kib;
      Limits less = limits_;
      less.device_memory_bytes = std::max(
          least_bytes,
          static_cast<std::uint64_t>(*share * static_cast<double>(run.budget.device_bytes)));
      run.budget = budget_of(phase, less);
    }
  }
}

// The tile that the user has fixed for the outputs may not suit the region of the levels.
SweepRequest PhaseRunner::request_for(const Phase& phase, const Graph& part) const {
  SweepRequest request{part, phase.region, opened_.job.resources};
  if (kind_of(part, phase.gives[0]) == Derived::levels) request.resources.tile.reset();
  return request;
}

void PhaseRunner::copy_on_demand(std::size_t value, const std::vector<Rect>& cells,
                                 JobContext& context) {
  const Phase& phase = phases_.giving(value);
  if (!phase.is_on_demand) return;
  Store& store = products_.store(value);
  BlockSet wanted(store.blocks());
  for (const Rect& part : cells) {
    for (const std::int64_t block : store.blocks().touching(part)) wanted.insert(block);
  }
  BlockSet finished = store.restored();
  for (std::int64_t block = 0; block < store.blocks().count(); ++block) {
    if (!wanted.contains(block)) finished.insert(block);
  }
  if (finished.full()) return;
  const Graph part = opened_.graph.giving(opened_.graph.values[value].derivation.value().of);
  SweepRequest request = request_for(phase, part);
  if (auto& ceiling = request.resources.host_memory_bytes) *ceiling -= *ceiling / 4;
  FileLoad load = load_of(store.raster(), true);
  load.unneeded_share =
      static_cast<double>(finished.cells()) / static_cast<double>(phase.region.area());
  JobContext silent;
  DevicePlan plan = sweeper_.plan(request, {load}, silent);
  record_.totals = {};
  sweeper_.run(request, plan, {{&store, &finished}}, context, record_, [] {});
}

void PhaseRunner::sweep(const Phase& phase, ProgressShare& progress) {
  if (phase.is_on_demand) {
    for (const std::size_t value : phase.gives) open(value, progress.context);
    return progress.advance(phase.cells());
  }
  std::deque<BlockSet> finished;
  std::vector<SweepOutput> outputs;
  std::vector<FileLoad> loads;
  for (const std::size_t value : phase.gives) {
    if (kind_of(opened_.graph, value) == Derived::statistics) check_can_be_measured(opened_, value);
    Destination& destination = open(value, progress.context);
    loads.push_back(kind_of(opened_.graph, value) == Derived::statistics
                        ? load_for(value)
                        : load_of(destination.raster(), destination.encodes()));
    outputs.push_back(
        {&destination, &finished.emplace_back(destination.restored().moved_to(phase.region))});
  }
  const auto on_progress = [&, before = progress.done()] {
    progress.reach(before + std::ranges::min_element(finished, {}, &BlockSet::cells)->cells());
  };
  on_progress();
  const Graph part = opened_.graph.with_outputs(phase.swept);
  record_.totals = {};
  Unclassified unclassified(part, phase.region.size(), outputs[0].sink->raster().block);
  const SweepRequest request = request_for(phase, unclassified.graph());
  JobContext silent;
  DevicePlan plan = sweeper_.plan(request, unclassified.after(loads), silent);
  sweeper_.run(request, plan, unclassified.after(outputs), progress.context, record_, on_progress);
  for (std::size_t i = 0; i < loads.size(); ++i)
    sweeper_.run_later_passes(request, i, *products_.files.at(phase.gives[i]), loads[i],
                              progress.context, record_);
  // What is measured or coarsened here, a later sweep computes again, and warns of.
  if (kind_of(part, phase.gives[0]) == Derived::copy) unclassified.warn(progress.context);
}

Raster PhaseRunner::raster_of(std::size_t value) const {
  const Derived kind = kind_of(opened_.graph, value);
  if (kind == Derived::copy) return phases_.store_of(value).raster();
  const Size size = phases_.giving(value).region.size();
  const std::size_t bands = opened_.graph.values[value].derivation->of.size();
  if (kind == Derived::statistics) return raster_to_reduce(size, bands, sweeper_.precision());
  return {{size}, {bands, Band{real_type(sweeper_.precision()), NAN}}, Pyramid::block_size};
}

FileLoad PhaseRunner::load_for(std::size_t value) const {
  if (kind_of(opened_.graph, value) != Derived::statistics) return load_of(raster_of(value), true);
  const Graph::Derivation& how = opened_.graph.values[value].derivation.value();
  return consumer_load(raster_of(value), RasterStatistics::most_bytes(
                                             how.statistics, how.is_pooled ? 1 : how.of.size()));
}

Location PhaseRunner::path_of(std::size_t value) const {
  return work_ == nullptr || work_->phases().empty() ? Location()
                                                     : work_->phases() / std::to_string(value);
}

const std::string& PhaseRunner::identity() {
  if (identity_.empty())
    identity_ = phases_identity(opened_, sweeper_.device().limits().info, sweeper_.precision());
  return identity_;
}

std::unique_ptr<ScratchFile> PhaseRunner::file_at(const Location& path, Size block) {
  if (path.empty()) return std::make_unique<ScratchFile>(scratch_);
  return std::make_unique<ScratchFile>(
      path, Fingerprint{{"job", identity()}, {"block", option_text(block)}});
}

// A store that an earlier run has begun keeps its blocks, whatever the ceilings are now.
std::unique_ptr<Store> PhaseRunner::store_at(const Location& path, Store::Shape shape,
                                             JobContext& context,
                                             std::function<bool()> is_durable) {
  Fingerprint earlier = path.empty() ? Fingerprint() : ScratchFile::fingerprint_of(path);
  if (!earlier.empty() && earlier["job"] == identity()) shape.block = parse_tile(earlier["block"]);
  return std::make_unique<Store>(shape, file_at(path, shape.block), products_.memory, context,
                                 std::move(is_durable));
}

Destination& PhaseRunner::open_store(std::size_t value, Size block, JobContext& context) {
  Store::Shape shape = phases_.store_of(value);
  shape.block = block;
  return *(products_.files[value] =
               store_at(path_of(value), shape, context, [this] { return is_durable(); }));
}

bool PhaseRunner::is_durable() const {
  return work_ != nullptr && !work_->phases().empty() && work_->is_worth_saving();
}

void PhaseRunner::save_stores(const Values& except) {
  for (const auto& [value, file] : products_.files) {
    auto* store = dynamic_cast<Store*>(file.get());
    if (store == nullptr || path_of(value).empty() || std::ranges::count(except, value) > 0)
      continue;
    if (is_durable() || store->has_spilled()) store->save(limits_.threads);
  }
}

void PhaseRunner::saving_on_failure(const RunContext& context, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    try {
      if (work_->keep_after(error, context.progress().done_cells)) save_stores({});
    } catch (const Error&) {
      // A resume makes again what is not saved, and the first error says more.
    }
    throw;
  }
}

Destination& PhaseRunner::open(std::size_t value, JobContext& context) {
  if (products_.files.contains(value)) return *products_.files[value];
  std::unique_ptr<Destination> opened;
  const Derived kind = kind_of(opened_.graph, value);
  if (kind == Derived::copy) return open_store(value, phases_.store_of(value).block, context);
  if (kind == Derived::statistics) {
    const Raster raster = raster_of(value);
    opened =
        statistics_for(opened_.graph.values[value], raster.grid.size, sweeper_.precision(),
                       path_of(value).empty() ? nullptr : file_at(path_of(value), raster.block));
  } else {
    Pyramid::Request request = phases_.levels_of(value);
    request.precision = sweeper_.precision();
    opened = std::make_unique<Pyramid>(std::move(request),
                                       file_at(path_of(value), Pyramid::block_size), context);
  }
  return *(products_.files[value] = std::move(opened));
}

bool PhaseRunner::is_made(std::size_t value, JobContext& context) {
  const Location path = path_of(value);
  if (!made_.contains(value) && !path.empty() && ScratchFile::exists(path) &&
      open(value, context).restored().full())
    complete(value);
  return made_.contains(value);
}

void PhaseRunner::complete(std::size_t value) {
  Destination& destination = *products_.files.at(value);
  destination.finish(1);
  if (auto* statistics = dynamic_cast<RasterStatistics*>(&destination)) {
    statistics->next_pass();  // an earlier run may have stopped after its last block
    products_.numbers[value] = statistics->results();
  }
  made_.insert(value);
}

void PhaseRunner::release(std::size_t value) {
  made_.erase(value);
  products_.numbers.erase(value);
  products_.files.erase(value);
  if (const Location path = path_of(value); !path.empty()) ScratchFile::remove(path);
}

}  // namespace rasterproc
