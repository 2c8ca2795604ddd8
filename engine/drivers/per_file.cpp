#include "drivers/per_file.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <mutex>

#include "core/default_rounding.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "io/gdal/lookups.hpp"
#include "io/read/set_listing.hpp"
#include "io/tiles/tile_format.hpp"
#include "job/provenance.hpp"
#include "resume/fingerprint.hpp"
#include "run/writing.hpp"

namespace rasterproc {
namespace {

/// The item by which a file tells a later `--resume` whether it is still what that would write.
constexpr const char* identity_key = "RASTERPROC_JOB";

/// A file of more cells keeps every thread busy by itself, and is worth resuming halfway.
constexpr std::int64_t large_cells = 32 << 20;

struct File {
  std::string stem;  ///< What takes the place of the mark in a path.
  Rect window;
  std::optional<std::size_t> own_file{};  ///< These two are as in a Delivery.
  std::optional<std::size_t> group{};
  std::int64_t layers = 1;  ///< The planes that it reads, if that differs among the files.
  bool is_done = false;
  bool replaces = false;  ///< Whether its outputs are out of date, and the job's own to replace.
};

struct FileCount {
  std::int64_t done = 0;
  std::int64_t all = 0;
};

void check_paths(const OpenedJob& opened) {
  const std::string_view mark = opened.file_mark();
  if (mark == name_mark && !opened.inputs.rasters[0].set) {
    fail(ErrorKind::usage, "{} is for the files of a mosaic, and in this chain {} is a stack",
         name_mark, opened.job.inputs[0].name());
  }
  for (const ResolvedOutput& output : opened.outputs) {
    for (const std::string& path : {output.name, output.settings.preview}) {
      if (!path.empty() && path.find(mark) == std::string::npos)
        fail(ErrorKind::usage, "one output is for each {}, so {} needs {} in it too",
             mark == name_mark ? "file" : "group", path, mark);
    }
  }
}

std::vector<File> files_of_groups(const OpenedJob& opened) {
  std::vector<File> files;
  for (const DateGroup& group : opened.inputs.groups)
    files.push_back({.stem = group.name, .window = opened.window, .group = files.size()});
  for (const Graph::Input& reading : opened.inputs.layers()) {
    for (const std::size_t group : reading.groups) ++files[group].layers;
  }
  return files;
}

/// The files that have cells to write. They go down the raster in strips a few files wide, so that
/// the cache still holds the neighbours' edges that each needs.
std::vector<File> files_of_set(const OpenedJob& opened) {
  std::vector<File> files;
  std::map<std::string, const std::string*> paths;
  const FileSet& set = *opened.inputs.rasters[0].set;
  const std::vector<FileSet::Member>& members = set.members();
  const std::vector<std::string> stems = output_stems(opened.inputs.entries[0].files);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const FileSet::Member& member = members[i];
    const auto [other, is_new] = paths.emplace(os::folded(stems[i]), &member.path);
    if (!is_new)
      fail(ErrorKind::usage, "{} and {} have the same stem, so {} cannot tell their outputs apart",
           *other->second, member.path, name_mark);
    const Rect window = intersection(member.cells, opened.window);
    if (!window.empty() && (!opened.cutline || opened.cutline->touches(window)))
      files.push_back({stems[i], window, set.is_overlapped(i) ? std::optional(i) : std::nullopt});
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

/// Earlier phases run once for all outputs, and so see only the last of files that overlap. Only
/// the user knows whether those agree, as tiles with a margin do.
void warn_about_shared_phases(const OpenedJob& opened, const std::vector<File>& files,
                              JobContext& context) {
  const auto has_levels = [](const BoundKernel& kernel) { return !kernel.levels.empty(); };
  if (opened.graph.operation() == nullptr && std::ranges::none_of(opened.graph.kernels, has_levels))
    return;
  const std::vector<FileSet::Member>& members = opened.inputs.rasters[0].set->members();
  for (const File& file : files) {
    if (!file.own_file) continue;
    const FileSet::Member& own = members[*file.own_file];
    for (std::size_t i = *file.own_file + 1; i < members.size(); ++i) {
      if (intersection(members[i].cells, own.cells).area() <= own.cells.area() / 4) continue;
      return context.warn(
          "{} covers much of {}, and a step that needs the whole raster or its coarser levels sees "
          "only the upper one; if they differ there, run a job for each",
          members[i].path, own.path);
    }
  }
}

Delivery delivery_for(const OpenedJob& opened, const File& file,
                      const std::vector<Measurement>& measurements) {
  Delivery own = opened.delivery();
  const bool is_large = file.window.area() > large_cells;
  own.window = file.window;
  own.own_file = file.own_file;
  own.group = file.group;
  own.is_one_of_many = true;
  own.measurements = measurements;
  own.keeps_unfinished = own.keeps_unfinished && is_large;
  own.resumes = own.resumes && is_large && !file.replaces;
  for (ResolvedOutput& output : own.outputs) {
    output.settings.to = output.name = replaced(output.name, opened.file_mark(), file.stem);
    output.settings.preview = replaced(output.settings.preview, opened.file_mark(), file.stem);
    output.settings.overwrite = output.settings.overwrite || file.replaces;
  }
  const std::vector<OutputLayout> layouts = lay_out(opened, own);
  for (std::size_t i = 0; i < layouts.size(); ++i)
    own.outputs[i].metadata[identity_key] = identity_of({opened, own, i, layouts[i]});
  return own;
}

/// The empty file that stands for a finished output which cannot hold its own identity.
Location token_of(const ResolvedOutput& output, const WorkFolder& work) {
  return work.phases() / output.metadata.at(identity_key);
}

/// Finds out whether a file's outputs are done already. Throws if one is in the way.
void look_at_outputs(const OpenedJob& opened, const WorkFolder& work,
                     const std::vector<Measurement>& measurements, File& file) {
  const auto is_current = [&](const ResolvedOutput& output) {
    if (!output.holds_metadata()) return os::file_id(token_of(output, work)).has_value();
    return metadata_item(output.name, identity_key) == output.metadata.at(identity_key);
  };
  file.is_done = opened.job.resume &&
                 std::ranges::all_of(delivery_for(opened, file, measurements).outputs, is_current);
  for (std::size_t i = 0; i < opened.outputs.size() && !file.is_done; ++i) {
    const std::string path = replaced(opened.outputs[i].name, opened.file_mark(), file.stem);
    if (opened.outputs[i].settings.overwrite) continue;
    const std::optional<std::string> steps = metadata_item(path, steps_key);
    if (!steps && !os::file_id(path)) continue;
    file.replaces = opened.job.resume && steps == provenance(opened, i).at(steps_key);
    if (file.replaces) continue;
    fail(ErrorKind::output, "{} exists; give `--overwrite` to replace it{}", path,
         opened.job.resume ? (steps ? ", since other steps have written it" : "")
                           : ", or `--resume` to keep those that are done");
  }
}

void make_folders(const Delivery& delivery) {
  for (const ResolvedOutput& output : delivery.outputs) {
    for (const Location& path : {folder_of_tiles(output.name), Location(output.settings.preview)}) {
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
  if (plan.window.area() > large_cells || std::ranges::any_of(opened.inputs.rasters, is_serial) ||
      std::ranges::any_of(opened.outputs, &ResolvedOutput::is_table))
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

/// The files of a job on one device.
class Batch {
 public:
  Batch(const OpenedJob& opened, Device& device, JobContext& context, WorkFolder* work)
      : opened_(opened),
        work_(work),
        files_(opened.job.group ? files_of_groups(opened) : files_of_set(opened)),
        runner_(opened, device, context, work),
        largest_(delivery_for(
            opened,
            std::ranges::max(files_, {},
                             [](const File& file) { return file.layers * file.window.area(); }),
            {})),
        planned_(runner_.sweeper(), largest_, context) {
    if (!opened.job.group) warn_about_shared_phases(opened, files_, context);
  }

  PhaseRunner& runner() { return runner_; }

  [[nodiscard]] Plan plan() const {
    Plan plan = runner_.with_phases(planned_.summary());
    const std::vector<OutputSize> of_largest = std::exchange(plan.outputs, {});
    for (const File& file : files_) {
      for (std::size_t i = 0; i < of_largest.size() && !file.is_done; ++i) {
        OutputLayout layout = planned_.layouts[i];
        layout.raster.grid.size = file.window.size();
        plan.outputs.push_back({replaced(opened_.outputs[i].name, opened_.file_mark(), file.stem),
                                layout.bytes(), of_largest[i].is_compressed});
      }
    }
    return plan;
  }

  /// Keeps `count` up to date, for the message if this throws.
  Report run(RunContext& context, FileCount& count) {
    count = {0, std::ssize(files_)};
    runner_.begin(context);
    ProgressShare earlier(context, opened_.phases.earlier_cells());
    for (const File& file : files_)
      shares_.emplace_back(context, file.window.area() * std::ssize(opened_.outputs));
    // What is measured is part of each file's identity, by which a resume knows that it is done.
    if (!opened_.job.group && !opened_.phases.statistics().empty()) runner_.measure(earlier);
    for (const auto& [value, numbers] : runner_.numbers())
      measurements_.push_back({fmt::format("{}", fmt::join(numbers, " "))});
    const int threads = planned_.plan.most_threads();
    for_each_on_threads(files_.size(), threads, [&](std::size_t i) {
      context.check_stop();
      look_at_outputs(opened_, *work_, measurements_, files_[i]);
    });
    const Plan summary = plan();
    context.report(summary);
    const auto to_write = static_cast<int>(std::ranges::count(files_, false, &File::is_done));
    count.done = count.all - to_write;
    if (to_write > 0) runner_.make(needs_of_unfinished_files(), earlier);
    earlier.finish();

    const int at_once = std::min(files_at_once(opened_, planned_.plan), std::max(1, to_write));
    runner_.sweeper().make_room_for(planned_.plan.summary(), at_once);
    Outcome outcome;
    std::mutex mutex;
    for_each_on_threads(files_.size(), at_once, [&](std::size_t i) {
      if (files_[i].is_done) return shares_[i].finish();
      const Outcome own = write(i, threads / at_once, context);
      const std::scoped_lock lock(mutex);
      outcome += own;
      ++count.done;
    });
    outcome.peak_device_bytes *= static_cast<std::uint64_t>(at_once);
    outcome += runner_.outcome();
    return {summary, outcome, context.warnings()};
  }

 private:
  [[nodiscard]] std::vector<std::size_t> needs_of_unfinished_files() const {
    if (!opened_.job.group) return opened_.graph.needs;
    std::vector<Graph::Output> outputs;
    for (const File& file : files_) {
      if (!file.is_done)
        std::ranges::copy(opened_.graph.outputs_of(file.group), std::back_inserter(outputs));
    }
    return opened_.graph.with_outputs(std::move(outputs)).needs;
  }

  Outcome write(std::size_t index, int threads, RunContext& context) {
    const DefaultRounding rounding;
    Delivery delivery = delivery_for(opened_, files_[index], measurements_);
    delivery.resources.threads = threads;
    delivery.is_written = true;
    make_folders(delivery);
    WorkFolder work(opened_, delivery);
    try {
      Outcome outcome = with_masks_where_needed(opened_, delivery, work, [&] {
        JobContext silent;  // the plan of the largest file has given the warnings
        PlannedOutputs planned(runner_.sweeper(), delivery, silent);
        work.begin(context);
        const auto numbers = [this] { return runner_.numbers(); };
        return Writing(planned, work, numbers, context).run(runner_.sweeper(), shares_[index]);
      });
      for (const ResolvedOutput& output : delivery.outputs) {
        if (!output.holds_metadata() && !work_->phases().empty())
          os::File(token_of(output, *work_)).close();
      }
      return outcome;
    } catch (const Error& error) {
      work.keep_after(error, shares_[index].done());
      throw;
    }
  }

  const OpenedJob& opened_;
  WorkFolder* work_;
  std::vector<File> files_;
  PhaseRunner runner_;
  Delivery largest_;
  PlannedOutputs planned_;
  std::vector<Measurement> measurements_;
  std::deque<ProgressShare> shares_;  ///< One for each file.
};

}  // namespace

Plan plan_per_file(const OpenedJob& opened, Device& device, JobContext& context) {
  check_paths(opened);
  return Batch(opened, device, context, nullptr).plan();
}

Report run_per_file(const OpenedJob& opened, const DeviceChoice& devices, RunContext& context) {
  check_paths(opened);
  WorkFolder work(opened, opened.delivery());
  Report report;
  FileCount files;
  try {
    devices.with_fallback(opened, context, [&](Device& device) {
      Batch batch(opened, device, context, &work);
      batch.runner().saving_on_failure(context, [&] { report = batch.run(context, files); });
    });
  } catch (const Error& error) {
    const bool is_kept = work.keep_after(error, context.progress().done_cells);
    if (files.done == 0 && !is_kept) throw;
    fail(error.kind(),
         "{}\n{} of {} files are done{}: to go on from there, run the same job with `--resume`",
         error.what(), files.done, files.all,
         is_kept && !opened.phases.earlier().empty() ? ", and the work before them is kept" : "");
  }
  work.finish();
  return report;
}

}  // namespace rasterproc
