#include "reduce/range.hpp"

#include <algorithm>
#include <bit>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "raster/statistics.hpp"

namespace rasterproc {

// Adding 0 turns -0 into 0, or the order would choose between the two.
void RangeState::operator+=(const RangeState& more) {
  lowest = std::min(lowest, more.lowest + 0.0);
  highest = std::max(highest, more.highest + 0.0);
}

std::string RangeState::text() const { return fmt::format("range {} {}", lowest, highest); }

RangeState RangeState::from_text(const std::string& text) {
  const std::vector<std::string> words = split(text, ' ');
  if (words.size() != 3 || words[0] != "range")
    fail(ErrorKind::usage, "'{}' is not a measurement of this release", text);
  return {parse_number(words[1]), parse_number(words[2])};
}

// In the journal, a block's two `sizes` are the bits of its state.
RangeSink::RangeSink(Raster raster, std::unique_ptr<ScratchFile> file)
    : raster_(std::move(raster)),
      file_(std::move(file)),
      restored_({whole(raster_.grid.size), raster_.block}) {
  if (!file_) return;
  for (const Journal::Entry& entry : file_->take_entries(restored_.grid().count())) {
    if (entry.sizes.size() != 2) continue;
    state_ += {std::bit_cast<double>(entry.sizes[0]), std::bit_cast<double>(entry.sizes[1])};
    restored_.insert(entry.block);
  }
}

BlockSink::Write RangeSink::encode(const Rect& cells, std::byte* block) {
  RangeState own;
  for (const Statistics& band : statistics_of(raster_, cells, block))
    own += {band.lowest, band.highest};
  return [this, own, index = restored_.grid().index_at({cells.x, cells.y})] {
    state_ += own;
    if (!file_) return;
    file_->record({.block = index,
                   .sizes = {std::bit_cast<std::uint64_t>(own.lowest),
                             std::bit_cast<std::uint64_t>(own.highest)}});
  };
}

}  // namespace rasterproc
