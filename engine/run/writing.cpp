#include "run/writing.hpp"

#include <algorithm>
#include <set>

#include "consumers/kernels/aggregate.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "core/urls.hpp"
#include "io/tiles/tile_sink.hpp"
#include "options/table.hpp"
#include "options/values.hpp"
#include "raster/values.hpp"
#include "resume/earlier_releases.hpp"
#include "resume/fingerprint.hpp"
#include "run/seam_check.hpp"
#include "run/table_destination.hpp"

namespace rasterproc {

/// The facts by which a journal tells a resume what its output has been found to need.
constexpr const char* added_mask = "added mask";
constexpr const char* added_nodata = "added nodata";

namespace {

/// That of one of the outputs, in the form that `release` has recorded.
Fingerprint fingerprint_for(const PlannedOutputs& planned, std::size_t index,
                            std::string_view release,
                            const std::function<MeasuredNumbers()>& measure) {
  const OpenedJob& opened = planned.opened;
  const ResolvedOutput& output = planned.delivery.outputs[index];
  const Result result{opened, planned.delivery, index, planned.layouts[index]};
  Fingerprint facts = has_earlier_fingerprint(release)
                          ? earlier_fingerprint(result, release, measure)
                          : fingerprint_of(result);
  facts.merge(fingerprint_of(planned.plan.summary()));
  if (output.settings.mask && !opened.outputs[index].settings.mask) facts[added_mask] = "yes";
  if (output.is_web_tiles)
    facts["options of the tiles"] = digest(
        option_text(opened.shown) + as_arguments(given_options(output.settings, Record::identity)));
  if (output.has_missing_cells) facts[added_nodata] = "yes";
  return facts;
}

}  // namespace

Outcome with_masks_where_needed(const OpenedJob& opened, Delivery& delivery, const WorkFolder& work,
                                const std::function<Outcome()>& write) {
  for (ResolvedOutput& output : delivery.outputs) {
    if (!delivery.resumes) continue;
    const Fingerprint facts = fingerprint_of_unfinished(output.name, opened.job.temp_dir);
    output.settings.mask = output.settings.mask || facts.contains(added_mask);
    output.has_missing_cells = facts.contains(added_nodata);
  }
  while (true) {
    try {
      return write();
    } catch (const NeedsMask& error) {
      const auto output = std::ranges::find(delivery.outputs, error.output, &ResolvedOutput::name);
      if (!opened.can_add_masks() || output == delivery.outputs.end() || output->settings.mask)
        throw;
      output->settings.mask = error.has_nodata || holds_a_mask(output->settings);
      output->has_missing_cells = !output->settings.mask;
      work.files_of(static_cast<std::size_t>(output - delivery.outputs.begin()))
          .folder()
          .clear(phases_folder_name);
    }
  }
}

Writing::Writing(PlannedOutputs& planned, const WorkFolder& work,
                 const std::function<MeasuredNumbers()>& measure, RunContext& context)
    : planned_(planned), context_(context) {
  const OpenedJob& opened = planned.opened;
  const Delivery& delivery = planned.delivery;
  for (std::size_t i = 0; i < delivery.outputs.size(); ++i) {
    const ResolvedOutput& output = delivery.outputs[i];
    const OutputLayout& layout = planned.layouts[i];
    const auto fingerprint = [&](std::string_view release) {
      return fingerprint_for(planned, i, release, measure);
    };
    const FileOrigin origin{[&opened](const Location& file) { return opened.reads(file); },
                            fingerprint,
                            delivery.resumes,
                            opened.job.temp_dir,
                            delivery.is_one_of_many,
                            [&work] { return work.is_worth_saving(); }};
    std::unique_ptr<Destination>& sink = sinks_.emplace_back();
    if (output.is_table) {
      sink = std::make_unique<TableDestination>(
          opened, delivery, i, layout.raster, planned.products,
          output.is_path() ? &work.files_of(i) : nullptr, planned.plan.most_threads(), context);
    } else if (output.is_web_tiles) {
      sink = std::make_unique<TileSink>(
          output.settings, tile_format_of(output.settings).value(), work.files_of(i), layout.raster,
          moved(opened.shown, -delivery.window.x, -delivery.window.y),
          opened.graph.height_metres(opened.graph.outputs_of(delivery.group)[i].values[0]), origin,
          context);
    } else if (output.is_path()) {
      auto file = std::make_unique<FileSink>(output.settings, work.files_of(i), layout.format,
                                             layout.raster, origin, context);
      files_[output.name] = file.get();
      sink = std::move(file);
    } else {
      sink = output.borrow(layout.raster, context);
    }
    if (!output.is_table && layout.consumed)
      sink = aggregating(*opened.graph.ending_of(opened.graph.outputs[i]), *layout.consumed,
                         std::move(sink), opened.allowance_bytes(), temporary_folder_of(opened.job),
                         context);
    outputs_.push_back(
        {sink.get(), &finished_.emplace_back(sink->restored().moved_to(delivery.window))});
  }
  unneeded_cells_ = finished_cells();
  for (std::size_t i = 0; i < finished_.size(); ++i)
    unneeded_cells_ -= delivery.outputs[i].is_table ? 0 : finished_[i].cells();
  if (finished_cells() > unneeded_cells_) context.has_written = true;
}

std::int64_t Writing::finished_cells() const {
  std::int64_t cells = 0;
  for (const BlockSet& blocks : finished_) cells += blocks.cells();
  return cells;
}

Outcome Writing::run(const Sweeper& sweeper, ProgressShare& progress) {
  const OpenedJob& opened = planned_.opened;
  const bool is_whole = finished_cells() == unneeded_cells_ && !opened.job.is_part;
  const auto on_progress = [&] {
    if (finished_cells() > unneeded_cells_) context_.has_written = true;
    progress.reach(finished_cells());
  };
  on_progress();
  if (finished_cells() < planned_.delivery.cells()) {
    if (opened.job.check) check_for_seams(sweeper, planned_.plan.summary(), context_);
    sweeper.run(planned_.request, planned_.plan, planned_.unclassified.after(outputs_), context_,
                record_, on_progress);
    record_.totals.cells.resize(outputs_.size());
  }
  for (std::size_t i = 0; i < sinks_.size(); ++i)
    sweeper.run_later_passes(planned_.request, i, *sinks_[i], planned_.plan.load_of_sink(i),
                             context_, record_);
  sweep_later_groups(sweeper, progress);
  opened.check_inputs_unchanged(planned_.delivery.window, planned_.delivery.group);
  if (record_.replans > 0) planned_.plan.warn_of_waste(context_);
  warn_about_cells(is_whole);
  const bool is_partial = opened.job.is_part || planned_.delivery.is_one_of_many;
  planned_.unclassified.warn(context_, is_partial ? planned_.delivery.outputs[0].name : "");
  const Stopwatch committing;
  finish_files();
  context_.check_stop();
  for (const auto& sink : sinks_) sink->publish();
  record_.totals.write_seconds += committing.seconds();
  Outcome outcome = record_.outcome();
  for (const auto& [name, file] : files_) {
    int number = 0;
    for (const Statistics& band : file->statistics())
      outcome.statistics.push_back(band.reported_for(without_secrets(name), ++number));
  }
  return outcome;
}

void Writing::sweep_later_groups(const Sweeper& sweeper, ProgressShare& progress) {
  const Graph& graph = planned_.opened.graph;
  const SweepRequest& first = planned_.request;
  for (std::size_t group = 1; std::cmp_less_equal(group, planned_.delivery.later_groups); ++group) {
    for (std::size_t i = 0; i < sinks_.size(); ++i) {
      auto* const table = dynamic_cast<TableDestination*>(sinks_[i].get());
      if (table == nullptr) continue;
      table->begin_group(group);
      const Graph own = graph.with_outputs({graph.outputs_of(group)[i]});
      sweeper.run_later_passes({own, first.window, first.resources, first.cutline}, 0, *table,
                               planned_.plan.load_of_sink(i), context_, record_);
      progress.advance(first.window.area());
    }
  }
}

// Every file is finished first, so that whatever can fail does so before any is published.
void Writing::finish_files() {
  std::set<std::string> all;
  for (const auto& sink : sinks_) {
    for (const Location& file : sink->finish(planned_.plan.most_threads())) {
      if (all.insert(file.key()).second) continue;
      fail(ErrorKind::usage,
           "two outputs need a file {}; give them names that differ before the extension", file);
    }
  }
}

void Writing::warn_about_cells(bool is_whole) {
  const OpenedJob& opened = planned_.opened;
  for (std::size_t i = 0; i < record_.totals.cells.size(); ++i) {
    const auto [valid, moved, clamped] = record_.totals.cells[i];
    const std::string& name = planned_.delivery.outputs[i].name;
    const Consumer* consumer = opened.consumers[i].get();
    if (valid == 0 && is_whole && (consumer == nullptr || !opened.job.group) &&
        (consumer == nullptr ||
         (!consumer->works_in_parts() && consumer->setup.taken().stores.empty())))
      context_.warn("{} has no valid cell", name);
    if (moved == 0) continue;
    context_.warn(
        "{}: {} would have had the nodata value {}, and got the nearest other value instead; to "
        "avoid that, choose another `--nodata` or `--ot`",
        name, counted(static_cast<std::size_t>(moved), "valid cell"),
        nodata_text(sinks_[i]->raster().bands[0].nodata));
  }
}

}  // namespace rasterproc
