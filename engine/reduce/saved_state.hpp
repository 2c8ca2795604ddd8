// The state of a reduction as plain numbers, for a journal or another process.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// Numbers that are taken in the order in which they were put.
class SavedState {
 public:
  explicit SavedState(std::vector<std::uint64_t> words = {}) : words_(std::move(words)) {}
  /// Reads what text() has written. Anything else is a usage error.
  static SavedState from_text(std::string_view text);

  [[nodiscard]] const std::vector<std::uint64_t>& words() const { return words_; }
  /// One line, without its end.
  [[nodiscard]] std::string text() const;

  void put(std::uint64_t word) { words_.push_back(word); }
  void put_real(double number) { put(std::bit_cast<std::uint64_t>(number)); }

  [[nodiscard]] bool is_exhausted() const { return next_ == words_.size(); }
  /// These throw a usage error if the state ends too soon.
  std::uint64_t take();
  double take_real() { return std::bit_cast<double>(take()); }
  /// Takes the length of a list, each of whose items is a word or more.
  std::size_t take_count();

 private:
  std::vector<std::uint64_t> words_;
  std::size_t next_ = 0;
};

}  // namespace rasterproc
