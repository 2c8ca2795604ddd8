#include "run/work_folder.hpp"

#include <algorithm>

#include "io/publish/journal.hpp"
#include "io/tiles/tile_format.hpp"
#include "io/write/file_sink.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

/// A job that fails sooner keeps nothing: it is quickly done again, and the disk may be full.
constexpr double least_seconds_to_keep = 10;

/// The folder that holds all of a job's outputs for each file.
Location folder_above_mark(Location pattern, std::string_view mark) {
  while (pattern.text().find(mark) != std::string::npos) pattern = pattern.parent_path();
  return pattern.empty() ? "." : pattern;
}

/// Web tiles that are a file each are made under one name in their folder, which this creates.
Location place_to_make(const ResolvedOutput& output) {
  Location folder = folder_of_tiles(output.name);
  if (folder == output.name) return folder;
  std::error_code reported_when_writing;
  if (folder.is_local()) std::filesystem::create_directories(folder, reported_when_writing);
  return folder / ".tiles";
}

/// A kernel that ends a chain begins again with its first cell.
bool has_work_to_keep(const OpenedJob& opened) {
  return !opened.phases.earlier().empty() || opened.is_per_file() ||
         std::ranges::any_of(opened.graph.outputs,
                             [](const Graph::Output& output) { return !output.consumption; });
}

/// A folder in `parent` that is for that output of that input alone.
Location phases_folder_in(const Location& parent, const Location& output,
                          const std::string& input) {
  const std::string whose = (output.is_local() ? output.resolved() : output).text() + input;
  return partial_folder(parent / (digest(whose) + "-phases"), {});
}

}  // namespace

WorkFolder::WorkFolder(const OpenedJob& opened, const Delivery& delivery)
    : name_(delivery.outputs[0].name),
      resumes_(delivery.resumes),
      may_keep_(delivery.keeps_unfinished && opened.uses_only_files() && has_work_to_keep(opened)),
      scratch_(temporary_folder_of(opened.job)) {
  const bool is_for_all_files = opened.is_per_file() && !delivery.is_one_of_many;
  const auto is_input = [&opened](const Location& file) { return opened.reads(file); };
  for (const ResolvedOutput& output : delivery.outputs) {
    outputs_.push_back(output.is_path() && !is_for_all_files
                           ? std::make_unique<AtomicOutput>(place_to_make(output),
                                                            output.settings.overwrite, is_input,
                                                            opened.job.temp_dir)
                           : nullptr);
  }
  const bool lists_finished_files =
      is_for_all_files && !std::ranges::all_of(delivery.outputs, &ResolvedOutput::holds_metadata);
  if ((opened.phases.earlier().empty() && !lists_finished_files) || delivery.is_one_of_many) return;

  const bool is_beside_output = opened.job.temp_dir.empty() && delivery.outputs[0].is_path();
  if (is_beside_output && outputs_[0]) {
    scratch_ = outputs_[0]->folder().path();
  } else if (is_beside_output && Location(name_).is_local()) {
    std::error_code reported_when_writing;
    std::filesystem::create_directories(scratch_ = folder_above_mark(name_, opened.file_mark()),
                                        reported_when_writing);
  }
  if (!opened.uses_only_files()) return;
  phases_path_ =
      is_beside_output && outputs_[0]
          ? scratch_ / phases_folder_name
          : phases_folder_in(scratch_, name_, is_for_all_files ? opened.job.inputs[0].name() : "");
}

std::vector<LockedFolder*> WorkFolder::folders() {
  std::vector<LockedFolder*> all;
  if (phases_) all.push_back(&*phases_);
  for (const auto& output : outputs_) {
    if (output) all.push_back(&output->folder());
  }
  return all;
}

void WorkFolder::begin(JobContext& context) {
  if (!phases_path_.empty() && !phases_) phases_.emplace(phases_path_, name_);
  if (resumes_) return;
  for (LockedFolder* folder : folders()) {
    if (!folder->is_kept()) continue;
    context.warn("starting {} again; `--resume` would have kept what an interrupted job left",
                 folder->output());
    folder->clear(phases_ ? phases_folder_name : "");
    folder->keep(false);
  }
}

bool WorkFolder::is_worth_saving() const {
  return resumes_ || is_kept_ || working_.seconds() >= least_seconds_to_keep;
}

bool WorkFolder::keep_after(const Error& error, std::int64_t done_cells) {
  if (done_cells == 0 || dynamic_cast<const InputChanged*>(&error) != nullptr) return false;
  const bool is_worth_it =
      error.kind() == ErrorKind::cancelled || working_.seconds() >= least_seconds_to_keep;
  const bool has_resumed = resumes_ && std::ranges::any_of(folders(), &LockedFolder::is_kept);
  if (!has_resumed && !(may_keep_ && is_worth_it)) return false;
  for (LockedFolder* folder : folders()) folder->keep(true);
  return is_kept_ = true;
}

void WorkFolder::finish() {
  if (phases_) phases_->keep(false);
}

void check_temporary_space(const Location& folder, std::uint64_t most_bytes, JobContext& context) {
  constexpr std::uint64_t best_compression = 20;
  std::error_code unknown;
  if (!std::filesystem::is_directory(folder, unknown))
    fail(ErrorKind::output, "`--temp-dir`: there is no folder {}", folder);
  const std::filesystem::space_info disk = std::filesystem::space(folder, unknown);
  if (unknown || disk.capacity == 0 || disk.available >= most_bytes) return;
  const std::string shortage = fmt::format(
      "the job's temporary data takes up to {} before compression, and {} has {} free; "
      "`--temp-dir` chooses another folder",
      format_bytes(most_bytes), folder, format_bytes(disk.available));
  if (disk.available < most_bytes / best_compression) fail(ErrorKind::output, "{}", shortage);
  context.warn("{}", shortage);
}

}  // namespace rasterproc
