// How `--group` divides a job's inputs. All are first opened as stacks, which tells their dates.

#include <algorithm>

#include "io/read/some_bands.hpp"
#include "job/inputs.hpp"

namespace rasterproc {

std::optional<Date> Inputs::date_of(const Plane& plane) const {
  const Entry& entry = entries[plane.entry];
  if (entry.date) return entry.date;
  const OpenedInput& input = rasters[plane.raster];
  const std::optional<Date>& own = input.raster.bands[plane.band].date;
  return own || !entry.is_layer ? own : date_in_name(Location(input.name).filename());
}

std::span<const Inputs::Plane> Inputs::planes_of(std::size_t reading) const {
  const auto reading_of = [this](const Plane& plane) { return entries[plane.entry].reading; };
  return {std::ranges::lower_bound(planes, reading, {}, reading_of),
          std::ranges::upper_bound(planes, reading, {}, reading_of)};
}

// A single file of one date, such as "dem_2019.tif", serves every group, unless it is all there is.
std::vector<bool> Inputs::find_series(const Wiring& wiring) const {
  const auto date = [this](const Plane& plane) { return date_of(plane); };
  const auto refuse_undated = [this](const Plane& plane) {
    fail(ErrorKind::input,
         "`--group`: {} has no date; it needs a time axis, or a name with one such as 2024-05-17",
         rasters[plane.raster].name);
  };
  std::vector<bool> is_series;
  std::optional<std::size_t> first_dated;
  for (const Wiring::Reading& reading : wiring.readings) {
    const std::span layers = planes_of(is_series.size());
    const auto [first, last] = std::ranges::minmax_element(layers, {}, date);
    const bool is_of_several = reading.inputs.size() > 1;
    if (!date(*first) && (date(*last) || is_of_several)) refuse_undated(*first);
    if (date(*first) && !first_dated) first_dated = is_series.size();
    is_series.push_back(date(*first) && (is_of_several || entries[first->entry].is_layer ||
                                         date(*first) != date(*last)));
  }
  if (!first_dated) refuse_undated(planes[0]);
  if (std::ranges::count(is_series, true) == 0) is_series[first_dated.value()] = true;
  return is_series;
}

/// A mosaic for each group. There are none if each group has just one layer.
std::vector<Inputs::Entry> Inputs::mosaics_of(const Wiring::Reading& reading, std::size_t index,
                                              Grouping grouping) const {
  std::map<DateGroup, Entry> mosaics;
  bool are_needed = false;
  for (const Plane& plane : planes_of(index)) {
    const OpenedInput& scene = rasters[plane.raster];
    const std::vector<Band>& own = scene.raster.bands;
    const bool is_step = own.size() > 1 && own.front().date != own.back().date;
    if (!is_step && plane.band > 0 && entries[plane.entry].takes_all_bands()) continue;
    const Date date = date_of(plane).value();
    Input input = reading.inputs.size() == 1 ? reading.inputs[0] : entries[plane.entry].input;
    if (is_step) input.band = static_cast<int>(plane.band) + 1;
    const DateGroup group = group_of(date, grouping);
    const auto [place, is_new] =
        mosaics.try_emplace(group, Entry{.input = input, .reading = index, .date = date});
    Entry& mosaic = place->second;
    if (!is_new && (!scene.is_path || mosaic.input.band != input.band))
      fail(ErrorKind::input,
           "{} has several layers for {}, which would hide each other; combine them first with "
           "the kernel series, or choose a shorter `--group`",
           reading_names_[index], group.name);
    mosaic.files.push_back(scene.name);
    are_needed = are_needed || !is_new;
  }
  std::vector<Entry> all;
  for (auto& [group, mosaic] : mosaics) {
    if (are_needed) all.push_back(std::move(mosaic));
  }
  return all;
}

void Inputs::join_within_groups(const Job& job, const Wiring& wiring) {
  is_series_ = find_series(wiring);
  std::vector<Entry> joined;
  bool has_changed = false;
  for (std::size_t index = 0; index < wiring.readings.size(); ++index) {
    const Wiring::Reading& reading = wiring.readings[index];
    const std::span layers = planes_of(index);
    std::vector<Entry> own;
    if (is_series_[index] && !reading.is_stack) own = mosaics_of(reading, index, job.group.value());
    if (!is_series_[index] && layers.size() > 1) own = entries_of(job, reading, index, false);
    has_changed = has_changed || !own.empty();
    if (own.empty())
      std::ranges::copy_if(entries, std::back_inserter(own),
                           [index](const Entry& entry) { return entry.reading == index; });
    std::ranges::move(own, std::back_inserter(joined));
  }
  if (!has_changed) return;
  entries = std::move(joined);
  open_entries(job);
}

void Inputs::assign_groups(Grouping grouping) {
  std::map<DateGroup, std::set<std::size_t>> readings;
  for (const Plane& plane : planes) {
    if (const std::size_t reading = entries[plane.entry].reading; is_series_[reading])
      readings[group_of(date_of(plane).value(), grouping)].insert(reading);
  }
  for (const auto& [group, having] : readings) {
    groups.push_back(group);
    for (std::size_t reading = 0; reading < is_series_.size(); ++reading) {
      if (!is_series_[reading] || having.contains(reading)) continue;
      fail(ErrorKind::input, "{} has a layer of {} and {} has none; add it or leave it out",
           reading_names_[*having.begin()], group.name, reading_names_[reading]);
    }
  }
  for (const Plane& plane : planes) {
    std::size_t& place = plane_groups_.emplace_back();
    if (!is_series_[entries[plane.entry].reading]) continue;
    const DateGroup group = group_of(date_of(plane).value(), grouping);
    place = static_cast<std::size_t>(std::ranges::lower_bound(groups, group) - groups.begin());
    entries[plane.entry].groups.insert(place);
  }
}

// A sweep reads every band of the rasters that it needs. So that a year of days is not read 365
// times, each group gets a raster of its own bands.
void Inputs::split_among_groups() {
  std::map<std::size_t, std::map<std::size_t, std::vector<Plane*>>> by_entry_and_group;
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const Entry& entry = entries[planes[i].entry];
    if (entry.groups.size() > 1 && entry.files.empty() &&
        rasters[entry.raster].source->band_reader())
      by_entry_and_group[planes[i].entry][plane_groups_[i]].push_back(&planes[i]);
  }
  for (const auto& [index, by_group] : by_entry_and_group) {
    const Entry whole = entries[index];
    const OpenedInput all = rasters[whole.raster];
    for (const auto& [group, own] : by_group) {
      const bool is_first = group == by_group.begin()->first;
      const std::size_t place = is_first ? index : entries.size();
      Entry& entry = is_first ? entries[index] : entries.emplace_back(whole);
      entry.groups = {group};
      if (!is_first) entry.raster = rasters.size();
      std::vector<std::size_t> chosen;
      for (Plane* plane : own) {
        chosen.push_back(plane->band);
        entry.bands.push_back(static_cast<int>(plane->band) + 1);
        *plane = {place, entry.raster, chosen.size() - 1};
      }
      (is_first ? rasters[entry.raster] : rasters.emplace_back()) = with_only_bands(all, chosen);
    }
  }
}

}  // namespace rasterproc
