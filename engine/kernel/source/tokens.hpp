#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// A token of C, which is also what headers and expressions are made of. Views the text.
struct Token {
  enum class Kind { name, number, string, symbol };

  Kind kind = Kind::symbol;
  std::string_view text;
  std::size_t offset = 0;
  /// Tokens of one preprocessor line share a number above 0.
  int directive = 0;

  bool operator==(std::string_view other) const { return text == other; }
  [[nodiscard]] bool is_name() const { return kind == Kind::name; }
};

using Tokens = std::span<const Token>;

/// Drops comments and white space. Accepts any text: what is wrong with it is for others to say.
std::vector<Token> tokenize(std::string_view text);

/// The index of the bracket that closes the one at `open`, or `tokens.size()`.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

/// The parts between those commas that are outside all brackets. None if there are no tokens.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// The preprocessor lines, each from its "#".
std::vector<Tokens> directives_in(Tokens tokens);

bool mentions(Tokens tokens, std::string_view text);

/// A number as OpenCL source, with all its digits.
std::string real_literal(double value);

}  // namespace rasterproc
