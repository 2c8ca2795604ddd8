#include "run/job_sweep.hpp"

#include <thread>

#include "core/text.hpp"
#include "core/threads.hpp"
#include "job/input_warnings.hpp"
#include "os/system.hpp"
#include "schedule/host_slots.hpp"

namespace rasterproc {
namespace {

std::vector<SweepInput> sources_of(const OpenedJob& opened, const std::vector<Edge>& edges) {
  std::vector<SweepInput> sources;
  std::map<std::size_t, std::size_t> source_of_raster;
  for (const std::size_t raster : opened.rasters_read()) {
    source_of_raster[raster] = sources.size();
    sources.push_back({opened.inputs.rasters[raster].source.get(),
                       {},
                       opened.inputs.rasters[raster].is_read_ahead()});
  }
  for (std::size_t plane = 0; plane < opened.graph.sources.size(); ++plane) {
    if (const std::size_t value = opened.graph.sources[plane]; opened.graph.is_input(value)) {
      const auto [entry, raster, band] = opened.inputs.planes[value];
      sources[source_of_raster[raster]].feeds.push_back({band, plane, edges[plane]});
    } else {
      sources.push_back({opened.stored->stores.at(value).get(), {{0, plane, edges[plane]}}});
    }
  }
  return sources;
}

Sweep sweep_for(const OpenedJob& opened, const DevicePlan& plan, std::vector<SweepOutput> outputs) {
  // A CPU device works on threads of its own, which count against a limit that the user has set.
  const bool shares_threads = plan.summary().device.type == DeviceType::cpu &&
                              plan.most_threads() < os::available_processors();
  Sweep sweep{.sources = sources_of(opened, plan.scheduled().edges),
              .ground = &opened.ground,
              .outputs = std::move(outputs),
              .tiles = plan.tiles(),
              .halo = plan.summary().halo,
              .period = opened.graph.period,
              .threads = plan.summary().threads,
              .queued_blocks = plan.queued_blocks(),
              .tiles_ahead = plan.tiles_ahead(),
              .fetchers = requests_in_flight,
              .waits_for_device = shares_threads,
              .needed_planes = plan.scheduled().needed_inputs,
              .cutline = opened.cutline.get()};
  const Precision precision = plan.summary().precision;
  for (const std::optional<Graph::Levels>& levels : plan.scheduled().tile_tables) {
    if (levels) {
      const Pyramid& pyramid = opened.levels->find(opened.graph, *levels, plan.summary().window,
                                                   plan.summary().raster, precision);
      sweep.tile_tables.emplace_back(std::bind_front(&Pyramid::fill, &pyramid));
    } else {
      sweep.tile_tables.emplace_back(
          [&opened, precision](const Rect& frame, std::span<std::byte> table) {
            opened.places.fill(frame, precision, opened.job.true_ground, table);
          });
    }
  }
  return sweep;
}

/// A GPU reports a wild read or write as a failure of its own, or as a lack of resources.
std::string advice_to_check(const OpenedJob& opened) {
  const std::vector<std::string> suspects = opened.graph.users_kernels();
  if (suspects.empty() || opened.job.check) return {};
  return fmt::format(". It may be that {} reads or writes past its halo: try `--check`",
                     join(suspects, " or "));
}

class Sweeper {
 public:
  Sweeper(const OpenedJob& opened, DevicePlan& plan, Device& device, JobContext& context,
          const SweepWatchers& watchers)
      : opened_(opened), plan_(plan), device_(device), context_(context), watchers_(watchers) {}

  void run(const std::vector<SweepOutput>& outputs) {
    const auto cells_to_do = [&] {
      std::int64_t cells = 0;
      for (const SweepOutput& output : outputs)
        cells += output.finished->grid().region().area() - output.finished->cells();
      return cells;
    };
    for (std::int64_t before = cells_to_do(); before > 0; before = cells_to_do()) {
      try {
        sweep_once(outputs);
      } catch (const Error& error) {
        // A file that is being rewritten often looks damaged.
        for (const OpenedInput& input : opened_.inputs.rasters) {
          if (error.kind() == ErrorKind::input) input.check_files_unchanged(opened_.cells_read());
        }
        if (error.kind() == ErrorKind::device)
          fail(error.kind(), "{}{}", error.what(), advice_to_check(opened_));
        if (error.kind() != ErrorKind::exhausted) throw;
        failures_in_a_row_ = cells_to_do() < before ? 1 : failures_in_a_row_ + 1;
        watchers_.on_progress();
        recover(error);
      }
    }
  }

 private:
  /// What DevicePlan::shrink is given after each failure in a row. The last is the smallest plan.
  static constexpr std::array shares_to_try{0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.0};
  static constexpr int most_failures = 32;

  void sweep_once(const std::vector<SweepOutput>& outputs) {
    context_.check_stop();
    Sweep sweep = sweep_for(opened_, plan_, outputs);
    sweep.after_write = watchers_.on_progress;
    sweep.after_read = [this](std::size_t plane, const PlaneView& cells, bool has_large_cells) {
      const std::size_t value = opened_.graph.sources[plane];
      if (watchers_.nodata_scan != nullptr && opened_.graph.is_input(value))
        watchers_.nodata_scan->look_at(value, cells, has_large_cells);
    };
    if (opened_.graph.only_copies()) {
      HostSlots slots(plan_.slot_plan());
      return run_sweep(sweep, slots, context_, record_.totals);
    }
    auto slots = device_.allocate(plan_.slot_plan(), record_.usage);
    run_sweep(sweep, *slots, context_, record_.totals);
    device_.recycle(std::move(slots));
  }

  void recover(const Error& error) {
    if (failures_in_a_row_ > std::ssize(shares_to_try) || ++record_.replans > most_failures) {
      const Bill& bill = plan_.summary().bill;
      fail(ErrorKind::exhausted,
           "{}. It went on failing with a plan of {}, of which {} is the kernel's private memory; "
           "free some of the device's memory{}, or choose another `--device`{}",
           error.what(), format_bytes(bill.device_total), format_bytes(bill.private_memory),
           opened_.job.resources.tile ? ", leave out `--tile`" : "", advice_to_check(opened_));
    }
    // OpenCL does not promise that a context survives this. If one retry fails, it may not have.
    if (failures_in_a_row_ > 1) device_.restart();
    const auto failures = static_cast<std::size_t>(failures_in_a_row_);
    plan_.shrink(shares_to_try.at(failures - 1));
    // What another program has taken, it may soon give back.
    std::this_thread::sleep_for(std::chrono::milliseconds(30) * (failures - 1));
    if (record_.replans == 1) context_.warn("{}; trying again with less memory", error.what());
  }

  const OpenedJob& opened_;
  DevicePlan& plan_;
  Device& device_;
  JobContext& context_;
  const SweepWatchers& watchers_;
  SweepRecord own_record_;
  SweepRecord& record_ = watchers_.record != nullptr ? *watchers_.record : own_record_;
  int failures_in_a_row_ = 0;
};

/// Sweeps the outputs that are only copied apart from the others, since a device might round them.
void sweep_copies(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                  const Target& target, Device& device, JobContext& context,
                  const SweepWatchers& watchers) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!opened.graph.only_copies(opened.graph.outputs[i])) continue;
    OpenedJob part = opened;
    part.graph = opened.graph.with_outputs({opened.graph.outputs[i]});
    SweepRecord own;
    sweep_window({outputs[i]}, part, target, device, context,
                 {watchers.nodata_scan, watchers.on_progress, &own});
    if (watchers.record == nullptr || own.totals.cells.empty()) continue;
    watchers.record->totals.cells.resize(outputs.size());
    watchers.record->totals.cells[i] += own.totals.cells[0];
  }
}

}  // namespace

void sweep_planned(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                   DevicePlan& plan, Device& device, JobContext& context,
                   const SweepWatchers& watchers) {
  if (outputs.size() > 1 && !opened.graph.only_copies())
    sweep_copies(outputs, opened, plan.target(), device, context, watchers);
  Sweeper(opened, plan, device, context, watchers).run(outputs);
}

void sweep_window(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                  const Target& target, Device& device, JobContext& context,
                  const SweepWatchers& watchers) {
  PlanRequest request{target,
                      opened.inputs.grid().size,
                      outputs[0].finished->grid().region(),
                      opened.job.resources,
                      opened.job.check,
                      input_loads(opened)};
  for (const SweepOutput& output : outputs) {
    const Raster& raster = output.sink->raster();
    request.sinks.push_back(output.sink->encodes() ? load_of(raster)
                                                   : FileLoad{raster.block, raster.block_bytes()});
  }
  opened.levels->make(opened, request.window, target, device, context);
  JobContext silent;
  DevicePlan plan(opened.graph, std::move(request), device, silent);
  sweep_planned(outputs, opened, plan, device, context, watchers);
}

void sweep_into(BlockSink& sink, const OpenedJob& opened, const Target& target, Device& device,
                JobContext& context) {
  BlockSet finished({opened.window, sink.raster().block});
  sweep_window({{&sink, &finished}}, opened, target, device, context);
}

}  // namespace rasterproc
