#include "job/inputs.hpp"

#include <algorithm>
#include <set>

#include "core/location.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "io/read/burnt_features.hpp"
#include "io/read/regrid.hpp"
#include "io/read/set_listing.hpp"
#include "job/input_values.hpp"
#include "job/job_grid.hpp"
#include "job/longitudes.hpp"
#include "job/resources.hpp"
#include "job/web_grid.hpp"
#include "os/files.hpp"
#include "os/system.hpp"
#include "plan/ground_use.hpp"

namespace rasterproc {
namespace {

/// Takes the job's outputs out of a set's files, and notes them.
void leave_out_outputs(const Job& job, const std::string& set, std::vector<std::string>& files,
                       std::vector<Inputs::OwnOutput>& noted) {
  const auto identity = [](const std::string& path) {
    const std::optional<os::FileId> id = os::file_id(path);
    return id ? fmt::format("{} {}", id->first, id->second) : path;
  };
  std::map<std::string, std::size_t> chains;
  for (std::size_t chain = 0; chain < job.chains.size(); ++chain) {
    const auto* path = std::get_if<std::string>(&job.chains[chain].output.to);
    if (path == nullptr) continue;
    chains[identity(*path)] = chain;
    if (path->find(name_mark) == std::string::npos) continue;
    for (const std::string& stem : output_stems(files))
      chains[identity(replaced(*path, name_mark, stem))] = chain;
  }
  const std::size_t before = noted.size();
  std::erase_if(files, [&](const std::string& file) {
    const auto found = chains.find(identity(file));
    if (found != chains.end()) noted.push_back({file, set, found->second});
    return found != chains.end();
  });
  if (files.empty())
    fail(ErrorKind::usage,
         "{} is an input, as one of {}, and cannot be written over; choose another name for the "
         "output",
         noted[before].path, set);
}

bool are_several_rasters(const std::vector<Input>& inputs) {
  return inputs.size() > 1 && !is_same_raster(inputs.front(), inputs.back());
}

/// Whether the layers of a stack keep the order in which they are given.
bool goes_by_position(const std::vector<Input>& inputs) {
  const auto has_own_order = [](const Input& input) {
    return input.band == Input::all_bands || input.name().starts_with('@') ||
           std::holds_alternative<Array>(input.from);
  };
  return std::ranges::any_of(inputs, has_own_order) ||
         (inputs.size() > 1 && !are_several_rasters(inputs));
}

/// Otherwise one sweep gives the bands of all groups.
bool sweeps_each_group(const Job& job) {
  return has_mark(job, date_mark) || std::ranges::any_of(job.chains, [](const Chain& chain) {
           return !chain.steps.empty() && chain.steps.back().kernel.info().gives_rows();
         });
}

}  // namespace

Inputs::Inputs(const Job& job, const Wiring& wiring, JobContext& context, const Opening& opening)
    : cache(host_ceiling_of(job)),
      opener_{context, cache,
              std::min(job.resources.threads.value_or(8), os::available_processors()),
              opening.open_file, opening.overview.has_value()} {
  for (const Wiring::Reading& reading : wiring.readings) {
    const bool is_of_several = reading.inputs.size() > 1;
    std::ranges::move(
        entries_of(job, reading, reading_names_.size(), reading.is_stack || job.group),
        std::back_inserter(entries));
    reading_names_.push_back(reading.inputs[0].name() +
                             (is_of_several ? " with the files after it" : ""));
    keeps_order_.push_back(goes_by_position(reading.inputs));
  }
  open_entries(job);
  if (job.group) join_within_groups(job, wiring);
  order_layers(wiring);
  if (job.group) assign_groups(*job.group);
  if (job.group && sweeps_each_group(job)) split_among_groups();
  align(job, wiring, opening.overview);
  // A tile needs a few blocks of every layer at once.
  const auto layers =
      static_cast<std::uint64_t>(std::ranges::count(entries, true, &Entry::is_layer));
  for (const Entry& entry : entries) {
    if (entry.is_layer)
      limit_blocks(rasters[entry.raster], host_ceiling_of(job) / 3 / layers, opener_);
  }
  for (const auto& [entry, raster, band] : planes) {
    Band& own = bands.emplace_back(rasters[raster].raster.bands[band]);
    if (!entries[entry].is_layer) continue;
    own.description = Location(rasters[raster].name).stem();
    if (own.date && (rasters[raster].raster.bands.size() > 1 || !entries[entry].bands.empty()))
      own.description += ", " + own.date->text();
  }
}

std::vector<Inputs::Entry> Inputs::entries_of(const Job& job, const Wiring::Reading& reading,
                                              std::size_t index, bool is_stack) {
  const bool is_of_several = reading.inputs.size() > 1;
  std::vector<Entry> found;
  for (Input input : reading.inputs) {
    const auto* name = std::get_if<std::string>(&input.from);
    std::vector<std::string> files = name != nullptr && !plainly_names_features(*name, job.features)
                                         ? list_set(*name, opener_.context)
                                         : std::vector<std::string>();
    if (!files.empty()) leave_out_outputs(job, *name, files, own_outputs);
    if (!is_stack || files.empty()) {
      if (is_stack && !is_of_several && input.band == 1 && !input.band_is_chosen)
        input.band = Input::all_bands;
      const bool is_layer =
          are_several_rasters(reading.inputs) && name != nullptr && input.band != Input::all_bands;
      found.push_back({input, index, std::move(files), is_layer});
      continue;
    }
    if (input.band == Input::all_bands && reading.is_stack)
      fail(
          ErrorKind::usage,
          "{} is a stack with a layer for each file, so `--band all` cannot apply; choose one band",
          *name);
    for (const std::string& file : files) {
      input.from = file;
      found.push_back({input, index, {}, true});
    }
  }
  return found;
}

// A file may hold rasters and features, and is then a raster unless an option says otherwise.
OpenedInput Inputs::open_entry(const Entry& entry, const std::vector<BandRequest>& bands,
                               const Job& job) const {
  if (!entry.files.empty()) return open_mosaic(entry.input, entry.files, bands, opener_);
  const auto* name = std::get_if<std::string>(&entry.input.from);
  if (name != nullptr && plainly_names_features(*name, job.features))
    return open_features(entry.input, job.features);
  try {
    return open_input(entry.input, bands, entry.is_layer, opener_);
  } catch (const Error& error) {
    if (name == nullptr || error.kind() == ErrorKind::cancelled || !is_only_features(*name)) throw;
  }
  return open_features(entry.input, job.features);
}

void Inputs::open_entries(const Job& job) {
  std::vector<std::vector<BandRequest>> requests;
  std::vector<const Entry*> firsts;
  std::vector<std::size_t> first_bands;
  for (Entry& entry : entries) {
    const auto can_share = [&](const Entry* other) {
      return !other->is_layer && other->input.band != Input::all_bands &&
             other->files == entry.files && other->date == entry.date &&
             is_same_raster(other->input, entry.input) &&
             other->input.resampling == entry.input.resampling;
    };
    const bool is_alone = entry.is_layer || entry.input.band == Input::all_bands;
    entry.raster =
        is_alone
            ? firsts.size()
            : static_cast<std::size_t>(std::ranges::find_if(firsts, can_share) - firsts.begin());
    if (entry.raster == firsts.size()) firsts.push_back(&entry);
    requests.resize(firsts.size());
    first_bands.push_back(requests[entry.raster].size());
    requests[entry.raster].push_back({entry.takes_all_bands() ? Input::all_bands : entry.input.band,
                                      entry.input.nodata,
                                      void_listener(entry.input.name(), opener_.context)});
  }

  rasters.clear();
  planes.clear();
  rasters.resize(firsts.size());
  const bool are_all_layers = std::ranges::all_of(entries, &Entry::is_layer);
  for_each_on_threads(firsts.size(),
                      are_all_layers ? opener_.threads_for(entries[0].input.name()) : 1,
                      [&](std::size_t i) {
                        const Entry& entry = *firsts[i];
                        if (entry.is_layer) opener_.context.check_stop();
                        rasters[i] = open_entry(entry, requests[i], job);
                        if (!rasters[i].features) describe_values(rasters[i]);
                        if (entry.is_layer && entry.input.band != Input::all_bands)
                          check_is_one_layer_or_a_series(rasters[i]);
                      });

  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::size_t raster = entries[i].raster;
    const std::size_t count =
        entries[i].takes_all_bands() ? rasters[raster].raster.bands.size() : 1;
    for (std::size_t band = 0; band < count; ++band)
      planes.push_back({i, raster, rasters[raster].features ? 0 : first_bands[i] + band});
  }
}

void Inputs::order_layers(const Wiring& wiring) {
  const auto reading_of = [this](const Plane& plane) { return entries[plane.entry].reading; };
  const auto date = [this](const Plane& plane) {
    return rasters[plane.raster].raster.bands[plane.band].date;
  };
  for (std::size_t reading = 0; reading < keeps_order_.size(); ++reading) {
    const std::span layers(std::ranges::lower_bound(planes, reading, {}, reading_of),
                           std::ranges::upper_bound(planes, reading, {}, reading_of));
    const auto [first, last] = std::ranges::minmax(layers, {}, date);
    if (!wiring.readings[reading].is_stack || !date(first) || date(first) == date(last))
      keeps_order_[reading] = true;
    if (!keeps_order_[reading]) std::ranges::stable_sort(layers, {}, date);
  }
}

// Features, and the rasters that parameters name, follow the grid that the others give.
std::vector<const OpenedInput*> Inputs::leaders_of_grid(const Wiring& wiring) const {
  std::vector<const OpenedInput*> leaders;
  for (const Entry& entry : entries) {
    const OpenedInput* raster = &rasters[entry.raster];
    if (!raster->features && !wiring.readings[entry.reading].is_of_a_parameter &&
        std::ranges::count(leaders, raster) == 0)
      leaders.push_back(raster);
  }
  return leaders;
}

Grid Inputs::chosen_grid(Job job, const std::vector<const OpenedInput*>& leaders, bool is_chosen) {
  const bool is_for_web = web_tile_side(job).has_value();
  const auto has_crs = [](const OpenedInput* input) { return !input->raster.grid.crs.wkt.empty(); };
  if (is_for_web && job.grid.like.empty() && std::ranges::all_of(leaders, has_crs))
    job.grid.crs = web_crs;
  // With groups the grid covers every scene of the first input.
  std::set<std::size_t> scenes;
  for (const Plane& plane : planes_of(0)) scenes.insert(job.group ? plane.raster : 0);
  Grid grid = leaders.empty() && job.grid.like.empty() ? grid_round_features(job.grid, rasters)
              : is_chosen ? job_grid(job, leaders, scenes.size(), opener_)
                          : leaders[0]->raster.grid;
  if (!is_for_web) return grid;
  const WebGrid web = web_grid(job, grid);
  web_cells = web.cells;
  return web.grid;
}

void Inputs::align(const Job& job, const Wiring& wiring, const std::optional<Grid>& overview) {
  const std::vector<const OpenedInput*> leaders = leaders_of_grid(wiring);
  const auto differs = [&](const OpenedInput* other) {
    return grid_difference(leaders[0]->raster.grid, *other).has_value();
  };
  const bool is_chosen = chooses_grid(job) || (job.group && std::ranges::any_of(leaders, differs));
  grid_ = overview ? *overview : chosen_grid(job, leaders, is_chosen);
  const Grid unturned = grid_;
  if (!overview && !web_cells) grid_ = turned_to_selection(job, unturned, rasters);
  const auto heights = readings_of_heights(wiring);
  std::set<std::size_t> of_heights;
  for (const Entry& entry : entries) {
    if (std::ranges::count(heights, entry.reading) > 0 || job.chains[0].output.encoding)
      of_heights.insert(entry.raster);
  }
  std::set<std::size_t> done;
  for (const Entry& entry : entries) {
    if (!done.insert(entry.raster).second) continue;
    OpenedInput& raster = rasters[entry.raster];
    if (raster.features) {
      burn_on_grid(raster, grid_, temporary_folder_of(job), opener_.context);
      continue;
    }
    const bool follows = is_chosen || std::ranges::count(leaders, &raster) == 0;
    if (const auto how = follows ? std::nullopt : grid_difference(unturned, raster)) {
      fail(ErrorKind::input,
           "{} and {} are not on the same grid: {}; {}to bring them to one, give `--extent`, "
           "`--resolution`, `--dst-crs` or `--like`, and perhaps `--resampling`",
           leaders[0]->name, raster.name, *how,
           entry.is_layer ? "a stack takes a file for each layer, so it cannot be a folder of "
                            "tiles; if these are layers, then "
                          : "");
    }
    const Resampling resampling = entry.input.resampling.value_or(
        default_resampling(raster.raster, of_heights.contains(entry.raster)));
    const bool has_classes =
        std::ranges::count(raster.raster.bands, ValueKind::classes, &Band::kind) > 0;
    bring_to_grid(raster, grid_, resampling, opener_);
    if (has_classes) refuse_blending(raster);
  }
}

std::vector<Graph::Input> Inputs::layers() const {
  std::vector<Graph::Input> readings;
  for (const std::string& name : reading_names_)
    readings.push_back({name, {}, !keeps_order_[readings.size()]});
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    const std::size_t reading = entries[planes[plane].entry].reading;
    readings[reading].bands.push_back(bands[plane]);
    if (!groups.empty() && is_series_[reading])
      readings[reading].groups.push_back(plane_groups_[plane]);
  }
  return readings;
}

std::vector<std::vector<std::string>> Inputs::layer_names() const {
  std::vector<std::vector<std::string>> by_reading(reading_names_.size());
  for (const auto& [entry, raster, band] : planes) {
    const Input& input = entries[entry].input;
    int number = entries[entry].takes_all_bands() ? static_cast<int>(band) + 1 : input.band;
    if (!entries[entry].bands.empty()) number = entries[entry].bands[band];
    by_reading[entries[entry].reading].push_back(
        rasters[raster].name +
        (rasters[raster].raster.bands_in_file > 1 ? fmt::format(", band {}", number) : ""));
  }
  std::vector<std::vector<std::string>> by_layer;
  for (const std::vector<std::string>& names : by_reading) {
    for (std::size_t layer = 0; names.size() > 1 && layer < names.size(); ++layer) {
      by_layer.resize(std::max(by_layer.size(), layer + 1));
      by_layer[layer].push_back(names[layer]);
    }
  }
  return by_layer;
}

}  // namespace rasterproc
