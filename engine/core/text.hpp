#pragma once

// Text handling that is the same in every locale.

#include <string>
#include <string_view>
#include <vector>
#include "rasterproc/error.hpp"

namespace rasterproc {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Whether the text is an identifier of C.
bool is_name(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::vector<std::string> split(std::string_view text, char separator);
std::vector<std::string_view> split_lines(std::string_view text);

/// A text file's contents without a byte-order mark, with plain spaces for the no-break spaces of
/// text copied from a web page, and with "\n" for every line ending. Throws an error of `kind`,
/// about the file `name`, if it is not UTF-8 text.
std::string plain_text(std::string_view contents, std::string_view name, ErrorKind kind);

/// Whether `a` comes before `b` when runs of digits count by value, so that "d2" precedes "d10".
bool precedes_naturally(std::string_view a, std::string_view b);

/// A count with its noun, as in "1 band" or "2 bands".
std::string counted(std::size_t count, std::string_view noun);

/// Advice for a message about an unknown name: "did you mean 'slope'?" if one of `known` is close
/// to it, and otherwise the list of known names.
std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

/// The `name` of each of a list of things.
template <typename Things>
std::vector<std::string> names_of(const Things& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.emplace_back(thing.name);
  return names;
}

}  // namespace rasterproc
