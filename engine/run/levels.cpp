#include "run/levels.hpp"

#include "core/text.hpp"
#include "io/scratch/scratch_files.hpp"
#include "io/write/file_sink.hpp"
#include "raster/edges.hpp"
#include "run/job_sweep.hpp"
#include "run/temporary_folder.hpp"

namespace rasterproc {
namespace {

/// The cells whose kernels read the levels: those of the window, and of its margins.
Rect centre_for(const Graph& graph, const Rect& window, Size raster) {
  return cells_to_read(window, graph.halo, raster, graph.period);
}

auto storing_levels(const Location& folder, const auto& work) {
  return with_error_prefix(
      ErrorKind::output,
      fmt::format("cannot store the coarser levels in {} (see `--temp-dir`)", folder), work);
}

}  // namespace

LevelStore::Entry* LevelStore::entry_for(const Graph& graph, const Graph::Levels& levels,
                                         const Rect& window, Size raster,
                                         Precision precision) const {
  const Rect centre = centre_for(graph, window, raster);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    const Pyramid::Request& own = entry.pyramid->request();
    return entry.levels == levels && own.precision == precision &&
           intersection(own.centre, centre) == centre;
  });
  return found != entries_.end() ? &*found : nullptr;
}

std::int64_t LevelStore::lay_out(const OpenedJob& opened, const Rect& window, Precision precision,
                                 const std::optional<Saving>& saving) {
  const std::scoped_lock lock(mutex_);
  const Size raster = opened.inputs.grid().size;
  const Location folder = saving ? saving->folder : temporary_folder_of(opened);
  std::int64_t cells = 0;
  for (const Graph::Levels& levels : opened.graph.levels) {
    if (entry_for(opened.graph, levels, window, raster, precision) != nullptr) continue;
    const std::string name =
        saving ? fmt::format("{}-{}", saving->identity, &levels - opened.graph.levels.data())
               : unused_name();
    const Pyramid::Request request{raster, centre_for(opened.graph, window, raster), levels.halos,
                                   levels.period, precision};
    auto pyramid = storing_levels(folder, [&] {
      return std::make_unique<Pyramid>(request, folder / (std::string(resumable_prefix) + name),
                                       saving && saving->resumes);
    });
    if (!saving) pyramid->make_anonymous();
    cells += pyramid->region().area();
    entries_.push_back({levels, std::move(pyramid), saving.has_value()});
  }
  return cells;
}

void LevelStore::make(const OpenedJob& opened, const Rect& window, const Target& target,
                      Device& device, JobContext& context,
                      const std::function<void()>& on_progress) {
  if (opened.graph.levels.empty()) return;
  const std::scoped_lock lock(mutex_);
  lay_out(opened, window, target.precision);
  for (const Graph::Levels& levels : opened.graph.levels) {
    Entry& entry =
        *entry_for(opened.graph, levels, window, opened.inputs.grid().size, target.precision);
    if (entry.is_made) continue;
    OpenedJob part = opened;
    part.cutline = nullptr;
    part.job.resources.tile.reset();
    part.graph = opened.graph.giving({levels.value});
    Pyramid& pyramid = *entry.pyramid;
    storing_levels(pyramid.folder(), [&] {
      sweep_window({{&pyramid, &pyramid.finished()}}, part, target, device, context,
                   {.on_progress = on_progress});
      pyramid.finish();
    });
    entry.is_made = true;
  }
}

std::int64_t LevelStore::saved_cells() const {
  std::int64_t cells = 0;
  for (const Entry& entry : entries_)
    cells += entry.is_saved ? entry.pyramid->finished().cells() : 0;
  return cells;
}

void LevelStore::keep() {
  for (const Entry& entry : entries_) {
    if (entry.is_saved) entry.pyramid->keep();
  }
}

const Pyramid& LevelStore::find(const Graph& graph, const Graph::Levels& levels, const Rect& window,
                                Size raster, Precision precision) const {
  const std::scoped_lock lock(mutex_);
  return *entry_for(graph, levels, window, raster, precision)->pyramid;
}

std::uint64_t most_level_bytes(const OpenedJob& opened, Precision precision) {
  const Size raster = opened.inputs.grid().size;
  std::uint64_t bytes = 0;
  for (const Graph::Levels& levels : opened.graph.levels)
    bytes += Pyramid::bytes_for({raster, centre_for(opened.graph, opened.window, raster),
                                 levels.halos, levels.period, precision});
  return bytes;
}

void make_all_levels(const OpenedJob& opened, Device& device, JobContext& context) {
  if (opened.graph.levels.empty()) return;
  JobContext silent;
  opened.levels->make(
      opened, opened.window,
      choose_target(opened.graph, opened.job.resources, device.limits().info, silent), device,
      context);
}

}  // namespace rasterproc
