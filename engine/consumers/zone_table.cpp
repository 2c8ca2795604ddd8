#include "consumers/zone_table.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

constexpr std::uint64_t map_entry_bytes = 64;

/// A missing weight is none.
std::vector<double> weights_in(const PlaneView& plane) {
  std::vector<double> weights(static_cast<std::size_t>(plane.cells.height * plane.pitch_cells));
  with_type(plane.precision, [&]<typename Real>(Real) {
    const auto* cells = static_cast<const Real*>(plane.data);
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = std::isnan(cells[i]) ? 0 : cells[i];
  });
  return weights;
}

void refuse_negative_weights(const CellGroup& group, const Rect& cells, std::int64_t pitch) {
  const auto negative =
      std::ranges::find_if(group.weights, [](double weight) { return weight < 0; });
  if (negative == group.weights.end()) return;
  const std::int64_t offset =
      group.offsets[static_cast<std::size_t>(negative - group.weights.begin())];
  fail(ErrorKind::input, "a weight is negative in column {}, row {}", cells.x + offset % pitch,
       cells.y + offset / pitch);
}

}  // namespace

ZoneTable::ZoneTable(const ZoneConsumer& consumer, ConsumerRun run)
    : consumer_(consumer),
      run_(std::move(run)),
      unneeded_({whole(raster().grid.size), raster().block}) {
  begin_pass();
}

bool ZoneTable::is_wanted(double key) const {
  return key >= first_key_ && key < end_key_ && (is_first_pass_ || open_.contains(key));
}

void ZoneTable::begin_pass() {
  const Zones& zones = consumer_.zones();
  const BlockGrid blocks = unneeded_.grid();
  unneeded_ = BlockSet(blocks);
  blocks_to_come_.assign(zones.feature_count(), 0);
  for (std::int64_t block = 0; block < blocks.count(); ++block) {
    bool is_needed = !zones.are_features() && (is_first_pass_ || !open_.empty());
    if (block % 1024 == 0) run_.context.check_stop();
    if (zones.are_features()) {
      zones.for_each_in(moved(blocks[block], run_.corner.x, run_.corner.y), 0, nullptr,
                        [&](double key, const auto&) {
                          if (!is_wanted(key)) return;
                          is_needed = true;
                          ++blocks_to_come_[static_cast<std::size_t>(key)];
                        });
    }
    if (!is_needed) unneeded_.insert(block);
  }
}

std::unique_ptr<ZoneState> ZoneTable::blank_for(double key) {
  const std::scoped_lock lock(mutex_);
  if (!is_wanted(key)) return nullptr;
  const auto zone = open_.find(key);
  return zone != open_.end() ? zone->second->blank() : consumer_.new_state();
}

BlockSink::Write ZoneTable::encode(const Rect& own_cells, std::byte* block) {
  const Rect cells = moved(own_cells, run_.corner.x, run_.corner.y);
  const std::int64_t pitch = raster().block.width;
  std::vector<PlaneView> planes;
  while (planes.size() < raster().bands.size())
    planes.push_back(plane_in(raster(), planes.size(), block, cells));
  if (const KeptCells::Block* kept = consumer_.kept_cells().find(cells, pitch)) {
    add_kept(*kept, planes);
  } else {
    add_zones(cells, planes);
  }
  return [] {};
}

void ZoneTable::add_kept(const KeptCells::Block& zones, std::span<const PlaneView> planes) {
  for (const auto& [key, groups] : zones) {
    std::unique_ptr<ZoneState> state = blank_for(key);
    if (!state) continue;
    for (const KeptCells::Group& group : groups) state->add(planes, group.view());
    state->sort();
    absorb(key, std::move(state));
  }
}

void ZoneTable::add_zones(const Rect& cells, std::span<const PlaneView> planes) {
  const ConsumerSetup& setup = consumer_.setup;
  const std::int64_t pitch = raster().block.width;
  std::vector<double> areas(
      setup.metric.is_uniform() ? 0 : static_cast<std::size_t>(raster().block.area()));
  if (!areas.empty()) setup.metric.fill_areas(cells, areas, pitch);
  const Graph::Consumption& taken = setup.taken();
  const std::vector<double> weights =
      taken.weights ? weights_in(planes[*taken.weights]) : std::vector<double>();

  std::optional<KeptCells::Block> kept;
  if (consumer_.kept_cells().has_room()) kept.emplace();
  std::unique_ptr<ZoneState> state;
  CellGrouper grouper(areas, weights, [&](const CellGroup& group) {
    if (taken.weights) refuse_negative_weights(group, cells, pitch);
    if (kept && !consumer_.kept_cells().take_room_for(group)) kept.reset();
    if (kept) kept->back().groups.emplace_back(group);
    state->add(planes.first(setup.output.layers * taken.names.size()), group);
  });
  const auto add_zone = [&](double key, const Zones::AddCells& add_cells) {
    state = blank_for(key);
    if (!state) return kept.reset();
    if (kept) kept->push_back({key});
    add_cells(grouper);
    grouper.flush();
    state->sort();
    absorb(key, std::move(state));
  };
  consumer_.zones().for_each_in(cells, pitch, taken.zones ? &planes[*taken.zones] : nullptr,
                                add_zone);
  if (kept) consumer_.kept_cells().keep(cells, pitch, std::move(*kept));
}

void ZoneTable::absorb(double key, std::unique_ptr<ZoneState> more) {
  const std::scoped_lock lock(mutex_);
  if (!is_wanted(key)) return;
  const auto [zone, is_new] = open_.try_emplace(key);
  if (is_new) {
    zone->second = std::move(more);
    open_bytes_ += map_entry_bytes;
  } else {
    open_bytes_ -= zone->second->bytes();
    zone->second->merge(*more);
  }
  open_bytes_ += zone->second->bytes();
  if (!run_.is_in_parts && !blocks_to_come_.empty() &&
      --blocks_to_come_[static_cast<std::size_t>(key)] == 0)
    end_pass_of(zone);
  // Sorting and growing take as much again for a moment.
  if (2 * bytes() > consumer_.setup.allowance_bytes) make_room();
}

ZoneTable::States::iterator ZoneTable::end_pass_of(States::iterator zone) {
  ZoneState& state = *zone->second;
  open_bytes_ -= state.bytes();
  if (!state.end_pass()) {
    open_bytes_ += state.bytes();
    return std::next(zone);
  }
  const std::vector<double> results = state.results();
  finished_.push_back({zone->first, results_.size(), results.size()});
  results_.insert(results_.end(), results.begin(), results.end());
  open_bytes_ -= map_entry_bytes;
  return open_.erase(zone);
}

std::uint64_t ZoneTable::bytes() const {
  return open_bytes_ + (finished_.size() * sizeof(Finished) + results_.size() * sizeof(double)) / 2;
}

void ZoneTable::make_room() {
  const std::uint64_t allowance = consumer_.setup.allowance_bytes;
  for (std::uint64_t before = 0; 3 * bytes() > allowance && before != bytes();) {
    before = bytes();
    for (const auto& [key, state] : open_) {
      open_bytes_ -= state->bytes();
      state->shrink();
      open_bytes_ += state->bytes();
    }
  }
  while (!run_.is_in_parts && 3 * bytes() > allowance && open_.size() + finished_.size() > 1)
    leave_upper_half();
  if (2 * bytes() <= allowance) return;
  fail(
      ErrorKind::budget,
      "{} has too many different values in {} for the {} that it may take; raise `--host-memory`{}",
      consumer_.setup.kernel().file->title(), run_.is_in_parts ? "its zones" : "one zone",
      format_bytes(allowance),
      consumer_.setup.kernel().values.contains("bin_width") ? ", or give a larger bin width" : "");
}

void ZoneTable::leave_upper_half() {
  std::vector<double> keys;
  for (const auto& [key, state] : open_) keys.push_back(key);
  for (const Finished& zone : finished_) keys.push_back(zone.key);
  const auto middle = keys.begin() + std::ssize(keys) / 2;
  std::ranges::nth_element(keys, middle);
  end_key_ = *middle;
  for (auto zone = open_.lower_bound(end_key_); zone != open_.end(); zone = open_.erase(zone))
    open_bytes_ -= zone->second->bytes() + map_entry_bytes;
  std::erase_if(finished_, [this](const Finished& zone) { return zone.key >= end_key_; });
  std::size_t kept = 0;
  for (Finished& zone : finished_) {
    const std::size_t first = std::exchange(zone.first, kept);
    for (std::size_t i = 0; i < zone.count; ++i) results_[kept++] = results_[first + i];
  }
  results_.resize(kept);
}

void ZoneTable::end_pass() {
  const bool have_ended = !run_.is_in_parts && consumer_.zones().are_features();
  for (auto zone = open_.begin(); !have_ended && zone != open_.end();) zone = end_pass_of(zone);
  is_first_pass_ = false;
}

bool ZoneTable::next_pass() {
  end_pass();
  if (open_.empty()) {
    write_batch();
    if (end_key_ == HUGE_VAL) {
      if (empty_zones_ > 0)
        run_.context.warn("{} of {} {} no valid cell{}", empty_zones_,
                          counted(written_zones_, "zone"), empty_zones_ == 1 ? "has" : "have",
                          empty_zones_ == written_zones_ && consumer_.features() != nullptr
                              ? "; check their CRS"
                              : "");
      return false;
    }
    first_key_ = std::exchange(end_key_, HUGE_VAL);
    is_first_pass_ = true;
  }
  begin_pass();
  return true;
}

void ZoneTable::write_batch() {
  std::ranges::sort(finished_, {}, &Finished::key);
  auto next = finished_.begin();
  const std::unique_ptr<ZoneState> untouched = consumer_.new_state();
  untouched->end_pass();
  const auto write_zone = [&](double key, const TableRow& own) {
    std::vector<double> results;
    if (next != finished_.end() && next->key == key) {
      const auto first = results_.begin() + static_cast<std::ptrdiff_t>(next->first);
      results.assign(first, first + static_cast<std::ptrdiff_t>(next++->count));
    } else {
      results = untouched->results();
    }
    const auto new_row = [&]() -> std::vector<FieldValue>& {
      return (run_.rows->add() = own).fields;
    };
    empty_zones_ += consumer_.add_rows(key, results, new_row) ? 0U : 1U;
    if (++written_zones_ % 1024 == 0) run_.context.check_stop();
  };
  if (const Features* features = consumer_.features()) {
    features->for_each_row(run_.rows->takes_shapes(), [&](std::size_t number, const TableRow& own) {
      const auto key = static_cast<double>(number);
      if (key >= first_key_ && key < end_key_) write_zone(key, own);
    });
  } else if (consumer_.setup.taken().zones) {
    const ColumnType type = consumer_.layout().columns[0].type;
    while (next != finished_.end()) write_zone(next->key, {{number_field(next->key, type)}, {}});
  } else {
    write_zone(0, {});
  }
  finished_.clear();
  results_.clear();
}

Measurement ZoneTable::measurement() {
  SavedState state;
  state.put(open_.size());
  for (const auto& [key, zone] : open_) {
    zone->shrink();
    state.put_real(key);
    zone->save(state);
  }
  return {state.text()};
}

bool ZoneTable::take(const Measurement& merged) {
  for (const std::string_view line : split_lines(merged.state)) {
    SavedState state = SavedState::from_text(line);
    for (std::size_t left = state.is_exhausted() ? 0 : state.take_count(); left > 0; --left) {
      const double key = state.take_real();
      std::unique_ptr<ZoneState> zone = consumer_.new_state();
      if (const auto known = open_.find(key); known != open_.end()) zone = known->second->blank();
      zone->merge_saved(state);
      absorb(key, std::move(zone));
    }
  }
  end_pass();
  begin_pass();
  return open_.empty();
}

}  // namespace rasterproc
