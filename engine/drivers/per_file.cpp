#include "drivers/per_file.hpp"

#include <algorithm>
#include <mutex>

#include "core/default_rounding.hpp"
#include "core/location.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "io/gdal/lookups.hpp"
#include "io/read/set_listing.hpp"
#include "job/provenance.hpp"
#include "plan/target.hpp"
#include "resume/fingerprint.hpp"
#include "run/earlier_phases.hpp"
#include "run/execution.hpp"
#include "run/temporary_folder.hpp"

namespace rasterproc {
namespace {

/// The item by which a file tells a later `--resume` whether it is still what that would write.
constexpr const char* identity_key = "RASTERPROC_JOB";

/// A file of more cells keeps every thread busy by itself, and is worth resuming halfway.
constexpr std::int64_t large_cells = 32 << 20;

struct File {
  std::string stem;
  Rect window;
  bool replaces = false;  ///< Whether its outputs are out of date, and the job's own to replace.
};

void check_paths(const OpenedJob& opened) {
  if (!opened.inputs.rasters[0].set) {
    fail(ErrorKind::usage, "{} is for the files of a mosaic, and in this chain {} is a stack",
         name_mark, opened.job.inputs[0].name());
  }
  for (const ResolvedOutput& output : opened.outputs) {
    for (const std::string& path : {output.name, output.settings.preview}) {
      if (!path.empty() && path.find(name_mark) == std::string::npos)
        fail(ErrorKind::usage, "one output is for each file, so {} needs {} in it too", path,
             name_mark);
    }
  }
}

/// The files that have cells to write. They go down the raster in strips a few files wide, so that
/// the cache still holds the neighbours' edges that each needs.
std::vector<File> files_of(const OpenedJob& opened) {
  std::vector<File> files;
  std::map<std::string, const std::string*> paths;
  const std::vector<FileSet::Member>& members = opened.inputs.rasters[0].set->members();
  for (const FileSet::Member& member : members) {
    const auto [other, is_new] = paths.emplace(Location(member.path).stem(), &member.path);
    if (!is_new)
      fail(ErrorKind::usage, "{} and {} have the same stem, so {} cannot tell their outputs apart",
           *other->second, member.path, name_mark);
    const Rect window = intersection(member.cells, opened.window);
    if (!window.empty() && (!opened.cutline || opened.cutline->touches(window)))
      files.push_back({other->first, window});
  }
  if (files.empty())
    fail(ErrorKind::usage, "no file of {} has a cell that is to be written",
         opened.inputs.rasters[0].name);
  const std::int64_t strip = 8 * members[0].cells.width;
  std::ranges::stable_sort(files, {}, [strip](const File& file) {
    return std::tuple(file.window.x / strip, file.window.y, file.window.x);
  });
  return files;
}

/// Files with the same cells are more likely dates than tiles.
void warn_about_twins(const std::vector<FileSet::Member>& members, JobContext& context) {
  const auto twin = std::ranges::adjacent_find(members, {}, &FileSet::Member::cells);
  if (twin == members.end()) return;
  context.warn(
      "{} and {} cover the same cells, so their outputs are the same part of one mosaic; for a "
      "result from each alone, run a job for each",
      twin->path, std::next(twin)->path);
}

OpenedJob job_for(const OpenedJob& opened, const File& file) {
  OpenedJob own = opened;
  own.is_for_one_file = true;
  own.window = file.window;
  own.job.keeps_unfinished =
      (opened.job.keeps_unfinished || opened.job.resume) && file.window.area() > large_cells;
  own.job.resume = opened.job.resume && file.window.area() > large_cells && !file.replaces;
  const Precision precision = preferred_precision(own.graph, own.job.resources);
  for (std::size_t i = 0; i < own.outputs.size(); ++i) {
    ResolvedOutput& output = own.outputs[i];
    output.settings.to = output.name = replaced(output.name, name_mark, file.stem);
    output.settings.preview = replaced(output.settings.preview, name_mark, file.stem);
    output.settings.overwrite = output.settings.overwrite || file.replaces;
    output.metadata[identity_key] = job_identity(own, i, lay_out(own, i, precision));
  }
  return own;
}

/// Whether a file's outputs are done already. Throws if one is in the way, before any is written.
bool is_done(const OpenedJob& opened, File& file) {
  const auto path_of = [&](const ResolvedOutput& output) {
    return replaced(output.name, name_mark, file.stem);
  };
  if (opened.job.resume) {
    const OpenedJob own = job_for(opened, file);
    const auto is_current = [](const ResolvedOutput& output) {
      return metadata_item(output.name, identity_key) == output.metadata.at(identity_key);
    };
    if (std::ranges::all_of(own.outputs, is_current)) return true;
  }
  for (std::size_t i = 0; i < opened.outputs.size(); ++i) {
    const std::string path = path_of(opened.outputs[i]);
    const std::optional<std::string> steps =
        opened.outputs[i].settings.overwrite ? std::nullopt : metadata_item(path, steps_key);
    if (!steps) continue;
    file.replaces = opened.job.resume && steps == provenance(opened, i).at(steps_key);
    if (file.replaces) continue;
    fail(ErrorKind::output, "{} exists; give `--overwrite` to replace it{}", path,
         opened.job.resume ? ", since other steps have written it"
                           : ", or `--resume` to keep those that are done");
  }
  return false;
}

void make_folders(const OpenedJob& own) {
  for (const ResolvedOutput& output : own.outputs) {
    for (const Location path : {output.name, output.settings.preview}) {
      std::error_code reported_when_writing;
      if (path.is_local() && !path.parent_path().empty())
        std::filesystem::create_directories(path.parent_path(), reported_when_writing);
    }
  }
}

/// How many files to write at once, given the plan of the largest.
int files_at_once(const OpenedJob& opened, const DevicePlan& largest) {
  const Plan& plan = largest.summary();
  const auto is_serial = [](const OpenedInput& input) { return input.source->most_readers() == 1; };
  if (plan.window.area() > large_cells || std::ranges::any_of(opened.inputs.rasters, is_serial))
    return 1;
  const std::uint64_t shared = opened.inputs.cache.held_bytes();
  const std::uint64_t own = plan.bill.host_total - shared +
                            (plan.host_ceiling_covers_device ? plan.bill.device_total : 0);
  const std::uint64_t fit =
      std::min(plan.device_ceiling_bytes / plan.bill.device_total,
               (plan.host_ceiling_bytes - std::min(shared, plan.host_ceiling_bytes)) / own);
  return static_cast<int>(
      std::clamp<std::uint64_t>(fit, 1, static_cast<std::uint64_t>(largest.most_threads())));
}

void add(Outcome& total, const Outcome& more) {
  total.tiles_computed += more.tiles_computed;
  total.tiles_skipped += more.tiles_skipped;
  total.blocks_decoded += more.blocks_decoded;
  total.replans += more.replans;
  total.launches += more.launches;
  total.valid_cells += more.valid_cells;
  total.peak_device_bytes = std::max(total.peak_device_bytes, more.peak_device_bytes);
  for (double Seconds::*stage : {&Seconds::read, &Seconds::upload, &Seconds::kernel,
                                 &Seconds::download, &Seconds::write, &Seconds::overlap})
    total.seconds.*stage += more.seconds.*stage;
  total.seconds.longest_launch =
      std::max(total.seconds.longest_launch, more.seconds.longest_launch);
}

/// Writes the outputs of some files, and adds up their progress and their outcomes.
class Batch {
 public:
  Batch(const OpenedJob& opened, const std::vector<File>& files, Device& device,
        RunContext& context)
      : opened_(opened), files_(files), device_(device), context_(context) {
    for (const File& file : files)
      progress_.total_cells += file.window.area() * std::ssize(opened.outputs);
  }

  Outcome run(int at_once, int threads) {
    try {
      for_each_on_threads(files_.size(), at_once,
                          [&](std::size_t i) { write(files_[i], threads / at_once); });
    } catch (const Error& error) {
      if (written_ == 0) throw;
      fail(error.kind(),
           "{}\n{} of {} files are done: to go on from there, run the same job with `--resume`",
           error.what(), written_, files_.size());
    }
    outcome_.peak_device_bytes *= static_cast<std::uint64_t>(at_once);
    return outcome_;
  }

 private:
  void write(const File& file, int threads) {
    const DefaultRounding rounding;
    std::int64_t done_cells = 0;
    const auto on_progress = [&](const Progress& own) {
      const std::scoped_lock lock(mutex_);
      progress_.done_cells += own.done_cells - std::exchange(done_cells, own.done_cells);
      context_.report(progress_);
    };
    const auto should_stop = [this] {
      context_.check_stop();
      return false;
    };
    RunContext context({{},
                        on_progress,
                        [this](const std::string& text) { context_.warn("{}", text); },
                        should_stop},
                       [](std::string_view text) { return std::string(text); });
    OpenedJob own = job_for(opened_, file);
    own.job.resources.threads = threads;
    make_folders(own);
    JobContext silent;  // the plan of the largest file has given the warnings
    PlannedJob planned = plan_job(own, device_, silent, true);
    const Outcome outcome = execute(own, planned, device_, context);
    const std::scoped_lock lock(mutex_);
    add(outcome_, outcome);
    ++written_;
  }

  const OpenedJob& opened_;
  const std::vector<File>& files_;
  Device& device_;
  RunContext& context_;
  std::mutex mutex_;
  Progress progress_;
  Outcome outcome_;
  std::size_t written_ = 0;
};

}  // namespace

Report run_per_file(OpenedJob& opened, Device& device, RunContext& context, bool is_to_run) {
  check_paths(opened);
  context.stop_message = "stopped";
  // What is measured is part of each file's identity, by which a resume knows that it is done.
  const auto measures = [](const BoundKernel& kernel) { return !kernel.unmeasured.empty(); };
  if (is_to_run) check_temporary_space(opened, context);
  if (is_to_run && std::ranges::any_of(opened.graph.kernels, measures))
    run_earlier_phases(opened, device, context);
  if (opened.graph.halo != Halo{}) opened.inputs.cache.keep_all_blocks();
  std::vector<File> files = files_of(opened);
  warn_about_twins(opened.inputs.rasters[0].set->members(), context);
  const OpenedJob largest = job_for(
      opened, std::ranges::max(files, {}, [](const File& file) { return file.window.area(); }));
  const PlannedJob planned = plan_job(largest, device, context);
  const int threads = planned.plan.most_threads();

  std::vector<char> are_done(files.size());
  for_each_on_threads(is_to_run ? files.size() : 0, threads, [&](std::size_t i) {
    context.check_stop();
    are_done[i] = static_cast<char>(is_done(opened, files[i]));
  });
  std::vector<File> to_write;
  Plan plan = planned.plan.summary();
  const std::vector<OutputSize> of_largest = std::exchange(plan.outputs, {});
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (are_done[i] != 0) continue;
    to_write.push_back(files[i]);
    for (std::size_t output = 0; output < of_largest.size(); ++output) {
      OutputLayout layout = planned.layouts[output];
      layout.raster.grid.size = files[i].window.size();
      plan.outputs.push_back({replaced(opened.outputs[output].name, name_mark, files[i].stem),
                              layout.bytes(), of_largest[output].is_compressed});
    }
  }
  if (!is_to_run) return {plan, std::nullopt, context.warnings()};
  context.report(plan);
  if (!to_write.empty()) {
    run_earlier_phases(opened, device, context);
    make_all_levels(opened, device, context);
  }
  const int at_once =
      std::min(files_at_once(opened, planned.plan), std::max(1, static_cast<int>(to_write.size())));
  const Outcome outcome = Batch(opened, to_write, device, context).run(at_once, threads);
  return {plan, outcome, context.warnings()};
}

}  // namespace rasterproc
