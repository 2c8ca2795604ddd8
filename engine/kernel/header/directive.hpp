#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/source/tokens.hpp"

namespace rasterproc {

/// Reads one line of a header from left to right. Where a call takes `what`, that is what the error
/// says was expected.
class Directive {
 public:
  explicit Directive(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  [[nodiscard]] bool ended() const { return next_ == tokens_.size(); }
  /// Moves past `word` if it comes next.
  bool take(std::string_view word);
  void expect(std::string_view word);
  void expect_end() const;

  std::string name(std::string_view what);
  /// A word or a number, with its sign.
  std::string value(std::string_view what);
  /// The quoted text that comes next, if any does.
  std::string help();

  /// The rest of the line without a comment at its end, and without moving on.
  [[nodiscard]] std::string_view remaining_text() const;
  /// Up to the help text, the word `until` or the end of the line.
  Tokens formula(std::string_view until = {});
  /// The rest of the line as it stands: "//" in prose starts no comment.
  std::string_view rest_as_text();

 private:
  [[noreturn]] void unexpected(std::string_view what) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace rasterproc
