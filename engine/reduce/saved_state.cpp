#include "reduce/saved_state.hpp"

#include <fmt/ranges.h>

#include <charconv>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

[[noreturn]] void refuse_state() {
  fail(ErrorKind::usage, "a measurement is damaged, or is not one of this job and this release");
}

}  // namespace

SavedState SavedState::from_text(std::string_view text) {
  SavedState state;
  for (const char* at = text.data(); at < text.data() + text.size();) {
    std::uint64_t word = 0;
    const auto [end, status] = std::from_chars(at, text.data() + text.size(), word, 16);
    if (status != std::errc()) refuse_state();
    state.put(word);
    at = end + 1;
  }
  return state;
}

std::string SavedState::text() const { return fmt::format("{:x}", fmt::join(words_, " ")); }

std::uint64_t SavedState::take() {
  if (is_exhausted()) refuse_state();
  return words_[next_++];
}

std::size_t SavedState::take_count() {
  const std::uint64_t count = take();
  if (count > words_.size() - next_) refuse_state();
  return count;
}

}  // namespace rasterproc
