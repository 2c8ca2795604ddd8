#include "run/sweeper.hpp"

#include <limits>
#include <set>

#include "budget/bill.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "os/system.hpp"
#include "plan/compile.hpp"
#include "plan/limits.hpp"
#include "plan/target.hpp"
#include "run/recovery.hpp"
#include "schedule/host_slots.hpp"

namespace rasterproc {
namespace {

/// A kernel that mixes float with real may build only in single precision, which will do if
/// nothing but an output's type has asked for more.
Target buildable_target(const OpenedJob& opened, Device& device, JobContext& context) {
  const Graph& graph = opened.graph;
  Target target = choose_target(graph, opened.job.resources, device.limits().info, context);
  if (target.precision == Precision::float32 || graph.wide_type || !graph.wide_output ||
      opened.job.resources.precision)
    return target;
  const auto build = [&] {
    JobContext silent;
    compile_passes(schedule_graph(graph, target, opened.inputs.grid().size, opened.job.check),
                   target, device, silent);
  };
  try {
    build();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kernel) throw;
    target.precision = Precision::float32;
    build();
    context.warn(
        "the {} output has only about 7 digits, because a kernel cannot be built in double "
        "precision",
        to_string(*graph.wide_output));
  }
  return target;
}

std::set<std::size_t> rasters_read(const Graph& graph, const Inputs& inputs) {
  std::set<std::size_t> rasters;
  for (const std::size_t value : graph.sources) {
    if (graph.is_input(value)) rasters.insert(inputs.planes[value].raster);
  }
  return rasters;
}

std::vector<FileLoad> source_loads(const Graph& graph, const OpenedJob& opened) {
  std::vector<FileLoad> loads;
  for (const std::size_t index : rasters_read(graph, opened.inputs)) {
    const OpenedInput& input = opened.inputs.rasters[index];
    const BlockSource& source = *input.source;
    const Raster& raster = source.raster();
    loads.push_back({raster.block, raster.block_bytes(), source.codec_bytes(),
                     source.most_readers(), raster.part});
    loads.back().table_bytes = source.held_bytes();
    loads.back().is_read_ahead = input.is_read_ahead();
  }
  for (const std::size_t value : graph.sources) {
    if (!graph.is_input(value))
      loads.push_back(load_of(opened.phases.store_of(value).raster(), true));
  }
  // All the mosaics and stacks share one cache.
  const PartCache& cache = opened.inputs.cache;
  FileLoad& widest = *std::ranges::max_element(loads, {}, &FileLoad::most_threads);
  widest.codec_bytes += cache.bytes_per_thread();
  widest.table_bytes += cache.held_bytes();
  widest.device_bytes = cache.resampler.device_bytes();
  return loads;
}

/// A GPU reports a wild read or write as a failure of its own, or as a lack of resources.
std::string advice_to_check(const OpenedJob& opened) {
  const std::vector<std::string> suspects = opened.graph.users_kernels();
  if (suspects.empty() || opened.job.check) return {};
  return fmt::format(". It may be that {} reads or writes past its halo: try `--check`",
                     join(suspects, " or "));
}

[[noreturn]] void give_up(const Error& error, const Bill& bill, const OpenedJob& opened) {
  fail(ErrorKind::exhausted,
       "{}. It went on failing with a plan of {}, of which {} is the kernel's private memory; "
       "free some of the device's memory{}, or choose another `--device`{}",
       error.what(), format_bytes(bill.device_total), format_bytes(bill.private_memory),
       opened.job.resources.tile ? ", leave out `--tile`" : "", advice_to_check(opened));
}

/// Has the sweep read the first input's set as the request's own file sees it, and leave out the
/// cells that only other files have. The result must outlive the sweep.
std::vector<FileSet::OwnView> lay_own_file_on_top(const OpenedJob& opened,
                                                  const SweepRequest& request, Sweep& sweep) {
  std::vector<FileSet::OwnView> views;
  if (!request.own_file) return views;
  for (const OpenedInput& input : opened.inputs.rasters) {
    if (!input.set || input.name != opened.inputs.rasters[0].name) continue;
    views.push_back(input.set->view_for(*request.own_file, opened.cells_read(request.window)));
    views.back().source = input.converted(views.back().source);
    for (SweepInput& read : sweep.sources) {
      if (read.source == input.source.get()) read.source = views.back().source.get();
    }
  }
  sweep.hidden_cells = views.at(0).foreign_cells;
  return views;
}

std::int64_t cells_to_do(const std::vector<SweepOutput>& outputs) {
  std::int64_t cells = 0;
  for (const SweepOutput& output : outputs)
    cells += output.finished->grid().region().area() - output.finished->cells();
  return cells;
}

}  // namespace

FileLoad load_of(const Raster& raster, bool is_coded) {
  if (!is_coded) return {raster.block, raster.block_bytes()};
  return {raster.block, raster.block_bytes(), 3 * raster.block_bytes(),
          std::numeric_limits<int>::max()};
}

FileLoad consumer_load(const Raster& raster, std::uint64_t held_bytes) {
  // A thread has a few doubles for each cell of a block, and may have a tally and its copy.
  return {.block = raster.block,
          .block_bytes = raster.block_bytes(),
          .codec_bytes = static_cast<std::uint64_t>(raster.block.area()) * 80,
          .most_threads = std::numeric_limits<int>::max(),
          .table_bytes = held_bytes};
}

Sweeper::Sweeper(const OpenedJob& opened, const Products& products, Device& device,
                 JobContext& context)
    : opened_(opened),
      products_(products),
      device_(device),
      target_(buildable_target(opened, device, context)),
      watch_(opened, context) {
  const Limits limits = limits_for(device.limits(), opened.job.resources);
  const std::uint64_t ceiling = device_ceiling_bytes(limits);
  opened.inputs.cache.resampler.use_device(device,
                                           limits.device.info.shares_host_memory
                                               ? std::min(ceiling, host_ceiling_bytes(limits))
                                               : ceiling,
                                           limits.threads);
}

DevicePlan Sweeper::plan(const SweepRequest& request, std::vector<FileLoad> sinks,
                         JobContext& context) const {
  return {request.graph,
          {target_, opened_.inputs.grid().size, request.window, request.resources,
           opened_.job.check, source_loads(request.graph, opened_), std::move(sinks)},
          device_,
          context};
}

void Sweeper::run(const SweepRequest& request, BlockSink& sink, JobContext& context) const {
  BlockSet finished({request.window, sink.raster().block});
  SweepRecord record;
  run(request, {{&sink, &finished}}, context, record, [] {});
}

void Sweeper::run(const SweepRequest& request, const std::vector<SweepOutput>& outputs,
                  JobContext& context, SweepRecord& record,
                  const std::function<void()>& on_progress) const {
  std::vector<FileLoad> sinks;
  sinks.reserve(outputs.size());
  for (const auto& [sink, finished] : outputs)
    sinks.push_back(load_of(sink->raster(), sink->encodes()));
  JobContext silent;
  DevicePlan own = plan(request, std::move(sinks), silent);
  run(request, own, outputs, context, record, on_progress);
}

void Sweeper::run_later_passes(const SweepRequest& request, std::size_t output,
                               Destination& destination, FileLoad load, JobContext& context,
                               SweepRecord& record) const {
  while (destination.next_pass()) {
    const Graph part = request.graph.with_outputs({request.graph.outputs[output]});
    const SweepRequest own{part, request.window, request.resources, request.cutline};
    BlockSet finished = destination.restored().moved_to(request.window);
    load.unneeded_share =
        static_cast<double>(finished.cells()) / static_cast<double>(request.window.area());
    JobContext silent;
    DevicePlan again = plan(own, {load}, silent);
    // The cells that are counted are those of the first pass.
    std::vector<CellCounts> counts = std::exchange(record.totals.cells, {});
    run(own, again, {{&destination, &finished}}, context, record, [] {});
    record.totals.cells = std::move(counts);
  }
}

// Outputs that are only copied are swept apart from the others, since a device might round them.
void Sweeper::run(const SweepRequest& request, DevicePlan& plan,
                  const std::vector<SweepOutput>& outputs, JobContext& context, SweepRecord& record,
                  const std::function<void()>& on_progress) const {
  const Graph& graph = request.graph;
  for (std::size_t i = 0; outputs.size() > 1 && !graph.only_copies() && i < outputs.size(); ++i) {
    if (!graph.only_copies(graph.outputs[i])) continue;
    SweepRecord own;
    const Graph copied = graph.with_outputs({graph.outputs[i]});
    const SweepRequest part{copied, request.window, request.resources, request.cutline,
                            request.own_file};
    JobContext silent;
    DevicePlan of_copy = this->plan(part, {plan.load_of_sink(i)}, silent);
    run(part, of_copy, {outputs[i]}, context, own, on_progress);
    record.totals.cells.resize(outputs.size());
    if (!own.totals.cells.empty()) record.totals.cells[i] += own.totals.cells[0];
  }
  plan.pass_numbers(products_.numbers);
  run_with_recovery(request, plan, outputs, context, record, on_progress);
  opened_.inputs.cache.resampler.add_usage_to(record.usage);
  on_progress();
}

void Sweeper::make_room_for(const Plan& plan, int sweeps) const {
  const std::uint64_t each =
      plan.bill.host_total + (plan.host_ceiling_covers_device ? plan.bill.device_total : 0);
  products_.memory.leave_free((Bytes(each) * sweeps).count(), plan.threads);
}

std::vector<SweepInput> Sweeper::sources_of(const DevicePlan& plan) const {
  const Graph& graph = plan.graph();
  const Inputs& inputs = opened_.inputs;
  std::vector<SweepInput> sources;
  std::map<std::size_t, std::size_t> source_of_raster;
  for (const std::size_t raster : rasters_read(graph, inputs)) {
    source_of_raster[raster] = sources.size();
    sources.push_back(
        {inputs.rasters[raster].source.get(), {}, inputs.rasters[raster].is_read_ahead()});
  }
  for (std::size_t plane = 0; plane < graph.sources.size(); ++plane) {
    const Edge edge = plan.scheduled().edges[plane];
    if (const std::size_t value = graph.sources[plane]; graph.is_input(value)) {
      const auto [entry, raster, band] = inputs.planes[value];
      sources[source_of_raster[raster]].feeds.push_back({band, plane, edge});
    } else {
      sources.push_back({&products_.store(value), {{0, plane, edge}}});
    }
  }
  return sources;
}

Sweep Sweeper::sweep_for(const DevicePlan& plan) const {
  // A CPU device works on threads of its own, which count against a limit that the user has set.
  const bool shares_threads = plan.summary().device.type == DeviceType::cpu &&
                              plan.most_threads() < os::available_processors();
  Sweep sweep{.sources = sources_of(plan),
              .ground = &opened_.ground.on_map,
              .outputs = {},
              .tiles = plan.tiles(),
              .halo = plan.summary().halo,
              .period = opened_.graph.period,
              .threads = plan.summary().threads,
              .queued_blocks = plan.queued_blocks(),
              .tiles_ahead = plan.tiles_ahead(),
              .fetchers = requests_in_flight,
              .waits_for_device = shares_threads,
              .needed_planes = plan.scheduled().needed_inputs};
  sweep.after_read = [this, &graph = plan.graph()](std::size_t plane, const PlaneView& cells,
                                                   bool has_large_cells) {
    if (const std::size_t value = graph.sources[plane]; graph.is_input(value))
      watch_.look_at(value, cells, has_large_cells);
  };
  for (const std::optional<std::size_t>& levels : plan.scheduled().tile_tables) {
    if (levels) {
      sweep.tile_tables.emplace_back(std::bind_front(&Pyramid::fill, &products_.levels(*levels)));
    } else {
      sweep.tile_tables.emplace_back([this](const Rect& frame, std::span<std::byte> table) {
        opened_.ground.places.fill(frame, target_.precision, table);
      });
    }
  }
  return sweep;
}

void Sweeper::run_with_recovery(const SweepRequest& request, DevicePlan& plan,
                                const std::vector<SweepOutput>& outputs, JobContext& context,
                                SweepRecord& record,
                                const std::function<void()>& on_progress) const {
  Recovery recovery(device_, context, record);
  make_room_for(plan.summary(), 1);
  for (std::int64_t before = cells_to_do(outputs); before > 0; before = cells_to_do(outputs)) {
    try {
      context.check_stop();
      Sweep sweep = sweep_for(plan);
      sweep.outputs = outputs;
      sweep.cutline = request.cutline;
      sweep.after_write = on_progress;
      const auto views = lay_own_file_on_top(opened_, request, sweep);
      if (request.graph.only_copies()) {
        HostSlots slots(plan.slot_plan());
        return run_sweep(sweep, slots, context, record.totals);
      }
      auto slots = device_.allocate(plan.slot_plan(), record.usage);
      run_sweep(sweep, *slots, context, record.totals);
      device_.recycle(std::move(slots));
    } catch (const Error& error) {
      // A file that is being rewritten often looks damaged.
      for (const OpenedInput& input : opened_.inputs.rasters) {
        if (error.kind() == ErrorKind::input)
          input.check_files_unchanged(opened_.cells_read(request.window));
      }
      if (!recovery.may_help(error)) {
        if (error.kind() != ErrorKind::device) throw;
        fail(error.kind(), "{}{}", error.what(), advice_to_check(opened_));
      }
      on_progress();
      const std::optional<double> share = recovery.after(error, cells_to_do(outputs) < before);
      if (!share) give_up(error, plan.summary().bill, opened_);
      plan.shrink(*share);
      opened_.inputs.cache.resampler.release(*share);
    }
  }
}

}  // namespace rasterproc
