#include "reduce/raster_statistics.hpp"

#include "core/bytes.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view statistics_mark = "statistics ";
constexpr std::uint64_t most_tally_bytes = 8 * mib;

/// A journal's entry holds either what a block adds, or at this level all the results.
constexpr int level_of_results = 1;

SavedState saved_summaries(std::vector<Summary>& summaries) {
  SavedState state;
  for (Summary& summary : summaries) summary.save(state);
  return state;
}

std::vector<Summary> loaded_summaries(SavedState state) {
  std::vector<Summary> summaries;
  while (!state.is_exhausted()) summaries.push_back(Summary::load(state));
  return summaries;
}

std::vector<Summary> summaries_in(std::string_view text) {
  return loaded_summaries(SavedState::from_text(
      text.substr(RasterStatistics::is_state(text) ? statistics_mark.size() : 0)));
}

std::string text_of_summaries(std::vector<Summary> summaries) {
  std::ranges::for_each(summaries, &Summary::shrink);
  return std::string(statistics_mark) + saved_summaries(summaries).text();
}

void add_summaries(std::vector<Summary>& summaries, const std::vector<Summary>& more) {
  if (more.size() != summaries.size())
    fail(ErrorKind::usage, "a measurement is of {} values, and not {}", more.size(),
         summaries.size());
  for (std::size_t i = 0; i < more.size(); ++i) summaries[i] += more[i];
}

}  // namespace

RasterStatistics::RasterStatistics(Raster raster, std::vector<Statistic> statistics,
                                   bool pools_bands, std::unique_ptr<ScratchFile> file)
    : raster_(std::move(raster)),
      request_{std::move(statistics), true},
      file_(std::move(file)),
      journalled_({whole(raster_.grid.size), raster_.block}),
      summaries_(pools_bands ? 1 : raster_.bands.size(), Summary(request_)) {
  if (!file_) return;
  for (const Journal::Entry& entry : file_->take_entries(journalled_.grid().count())) {
    SavedState state(entry.sizes);
    if (entry.level == level_of_results) {
      for (results_.clear(); !state.is_exhausted();) results_.push_back(state.take_real());
    } else if (!journalled_.contains(entry.block)) {
      absorb(loaded_summaries(state));
      journalled_.insert(entry.block);
    }
  }
}

std::uint64_t RasterStatistics::most_bytes(const std::vector<Statistic>& statistics,
                                           std::size_t bands) {
  // Sorting takes as much again, and a vector may have grown to twice its size.
  const std::uint64_t coarse = Tallies::fewest * sizeof(Tallies::Tally) * statistics.size();
  return most_passes(statistics) > 1 ? 3 * (most_tally_bytes + bands * coarse) : bands * kib;
}

int RasterStatistics::most_passes(const std::vector<Statistic>& statistics) {
  return SummaryRequest{statistics}.has(Statistic::Kind::percentile) ? RankSearch::most_passes : 1;
}

bool RasterStatistics::is_state(std::string_view text) { return text.starts_with(statistics_mark); }

std::string RasterStatistics::merged(const std::vector<std::string>& states) {
  std::vector<Summary> all = summaries_in(states[0]);
  for (const std::string& state : std::span(states).subspan(1))
    add_summaries(all, summaries_in(state));
  return text_of_summaries(std::move(all));
}

BlockSet RasterStatistics::restored() const {
  BlockSet blocks = journalled_;
  for (std::int64_t block = 0; !results_.empty() && block < blocks.grid().count(); ++block)
    blocks.insert(block);
  return blocks;
}

void RasterStatistics::absorb(const std::vector<Summary>& more) {
  const std::scoped_lock lock(mutex_);
  add_summaries(summaries_, more);
  for (Summary& summary : summaries_) {
    if (summary.bytes() > std::max(most_tally_bytes / summaries_.size(), 512 * kib))
      summary.shrink();
  }
}

BlockSink::Write RasterStatistics::encode(const Rect& cells, std::byte* block) {
  std::vector<Summary> own;
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::transform(summaries_, std::back_inserter(own), &Summary::blank);
  }
  CellGrouper grouper({}, {}, [&](const CellGroup& group) {
    for (std::size_t band = 0; band < raster_.bands.size(); ++band)
      own[band % own.size()].add({plane_in(raster_, band, block, cells), group}, request_);
  });
  for (std::int64_t row = 0; row < cells.height; ++row)
    grouper.add_whole(static_cast<std::uint32_t>(row * raster_.block.width),
                      static_cast<std::uint32_t>(cells.width));
  grouper.flush();
  std::ranges::for_each(own, &Summary::sort);
  absorb(own);
  // A block's tallies would take more room than its cells.
  if (!file_ || most_passes(request_.statistics) > 1) return [] {};
  return [this, entry = Journal::Entry{.block = journalled_.grid().index_at({cells.x, cells.y}),
                                       .sizes = saved_summaries(own).words()}] {
    file_->record(entry);
  };
}

bool RasterStatistics::next_pass() {
  if (!results_.empty()) return false;
  const auto is_lacking = [this](Summary& summary) { return !summary.end_pass(request_); };
  if (std::ranges::count_if(summaries_, is_lacking) > 0) return true;
  SavedState state;
  for (const Summary& summary : summaries_) {
    auto statistic = request_.statistics.begin();
    for (const double result : summary.results(request_)) {
      const bool is_empty_sum = statistic++->kind == Statistic::Kind::sum && std::isnan(result);
      state.put_real(results_.emplace_back(is_empty_sum ? 0 : result));
    }
  }
  if (file_) file_->record({.level = level_of_results, .sizes = state.words()});
  return false;
}

Measurement RasterStatistics::measurement() {
  SavedState state;
  for (Summary& summary : summaries_) {
    summary.shrink();
    summary.save(state);
  }
  return {std::string(statistics_mark) + state.text()};
}

bool RasterStatistics::take(const Measurement& merged) {
  add_summaries(summaries_, summaries_in(merged.state));
  return !next_pass();
}

}  // namespace rasterproc
