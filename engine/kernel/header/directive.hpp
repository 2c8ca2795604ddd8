#pragma once

// Parsing one `//!` line of a kernel's header.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/source/tokens.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// A cursor over one line of a header. `what` is what an error message says was expected.
class Directive {
 public:
  explicit Directive(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  [[nodiscard]] bool ended() const { return next_ == tokens_.size(); }
  /// Moves past `word` if it comes next.
  bool take(std::string_view word);
  [[nodiscard]] bool is_before(std::string_view word) const {
    return !ended() && tokens_[next_] == word;
  }
  void expect(std::string_view word);
  void expect_end() const;

  std::string name(std::string_view what);
  /// Reads a word, or a number with its sign.
  std::string value(std::string_view what);
  /// Reads the quoted text that comes next, or returns "" at the end of the line.
  std::string help();

  /// Reads quoted text, if that comes next.
  std::optional<std::string> quoted();
  /// Reads a list in round brackets, and gives what stands between its commas.
  std::vector<Tokens> arguments();
  /// The rest of the line without a trailing comment. The cursor does not move.
  [[nodiscard]] std::string_view remaining_text() const;
  /// Reads the tokens up to the help text, the word `until` or the end of the line.
  Tokens formula(std::initializer_list<std::string_view> until = {});
  /// Reads the rest of the line verbatim: "//" in prose starts no comment.
  std::string_view rest_as_text();

 private:
  [[noreturn]] void unexpected(std::string_view what) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

/// Reads a `param` line from its type to its range.
Parameter read_parameter(std::string name, Directive& line);

/// Reads an `output` line from its name to its unit. `above` is what the header has declared so
/// far.
KernelOutput read_output(Directive& line, const KernelInfo& above);

/// Reads the rest of a `class` line, which belongs to `output`.
OutputClass read_class(Directive& line, const KernelOutput& output);

}  // namespace rasterproc
