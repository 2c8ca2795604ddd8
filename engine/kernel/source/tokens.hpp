#pragma once

// A tokenizer for C, and searches of its tokens for brackets, directives and functions.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// A token of C, of a header line or of an expression. It views the text, which must outlive it.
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

/// Splits text into tokens, without comments or white space. It never fails: parsers report errors.
/// Unless the text `has_comments`, "//" is a symbol.
std::vector<Token> tokenize(std::string_view text, bool has_comments = true);

/// The index of the bracket that closes the one at `open`, or `tokens.size()`.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

/// The tokens from `at` to the next semicolon or block, or to the enclosing bracket's end.
Tokens statement_at(Tokens code, std::size_t at);

/// The parts between those commas that are outside all brackets. None if there are no tokens.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// The preprocessor lines, each from its "#".
std::vector<Tokens> directives_in(Tokens tokens);

bool mentions(Tokens tokens, std::string_view text);

/// A number as OpenCL source, with all its digits.
std::string real_literal(double value);

struct FunctionBody {
  std::string_view name;
  std::size_t start;  ///< The index of the opening brace.
  std::size_t end;    ///< The index of the closing brace.
};

/// The functions that `code`, a result of code_without_aliases, defines.
std::vector<FunctionBody> functions_in(Tokens code);

/// Finds a use of one of `names` in the functions `roots`, or in a function or a macro that they
/// use. `live` is what `code` was made from.
std::optional<Token> find_use(const std::vector<std::string_view>& names,
                              const std::vector<std::string>& roots, Tokens code, Tokens live);

}  // namespace rasterproc
