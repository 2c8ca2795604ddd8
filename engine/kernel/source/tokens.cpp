#include "kernel/source/tokens.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/text.hpp"

namespace rasterproc {
namespace {

/// The length of the comment, white space or line continuation that `rest` begins with, or 0.
std::size_t gap_length(std::string_view rest, bool has_comments) {
  if (is_space(rest[0])) return 1;
  if (rest.starts_with("\\\n")) return 2;
  if (!has_comments) return 0;
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  return 0;
}

/// A number includes its suffix, as in the preprocessor: "1.5e-3f" and "50m" are one token each.
std::size_t number_length(std::string_view rest) {
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool after_exponent =
        std::string_view("eEpP").find(rest[length - 1]) != std::string_view::npos;
    if (!is_name_character(c) && c != '.' && !(after_exponent && (c == '+' || c == '-'))) break;
  }
  return length;
}

/// An unfinished string ends with its line.
std::size_t string_length(std::string_view rest) {
  std::size_t length = 1;
  while (length < rest.size() && rest[length] != '\n') {
    if (rest[length] == rest[0]) return length + 1;
    length += rest[length] == '\\' ? 2U : 1U;
  }
  return std::min(length, rest.size());
}

Token first_token(std::string_view rest) {
  const char c = rest[0];
  if (is_digit(c) || (c == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return {Token::Kind::number, rest.substr(0, number_length(rest))};
  }
  if (is_name_character(c)) {
    return {Token::Kind::name, {rest.begin(), std::ranges::find_if_not(rest, is_name_character)}};
  }
  if (c == '"' || c == '\'') return {Token::Kind::string, rest.substr(0, string_length(rest))};
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (!is_ascii(c)) {  // non-ASCII bytes stay together, so a message quotes whole characters
    return {Token::Kind::symbol, {rest.begin(), std::ranges::find_if(rest, is_ascii)}};
  }
  constexpr std::array pairs{"**", "<=", ">=", "==", "!=", "&&",
                             "||", "<<", ">>", "->", "##", "//"};
  const bool is_pair = std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end();
  return {Token::Kind::symbol, rest.substr(0, is_pair ? 2 : 1)};
}

int nesting_change(const Token& token) {
  const char c = token.text.size() == 1 ? token.text[0] : ' ';
  if (c == '(' || c == '[' || c == '{') return 1;
  return c == ')' || c == ']' || c == '}' ? -1 : 0;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text, bool has_comments) {
  std::vector<Token> tokens;
  bool starts_line = true;
  int directives = 0;
  int directive = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::string_view rest = text.substr(offset);
    if (const std::size_t gap = gap_length(rest, has_comments); gap > 0) {
      starts_line = starts_line || rest[0] == '\n';
      offset += gap;
      continue;
    }
    Token token = first_token(rest);
    if (starts_line) directive = token == "#" ? ++directives : 0;
    starts_line = false;
    token.offset = offset;
    token.directive = directive;
    offset += token.text.size();
    tokens.push_back(token);
  }
  return tokens;
}

std::size_t closing_bracket(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    depth += nesting_change(tokens[i]);
    if (depth == 0) return i;
  }
  return tokens.size();
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += nesting_change(tokens[i]);
    if (depth == 0 && tokens[i] == ",") {
      parts.push_back(tokens.subspan(start, i - start));
      start = i + 1;
    }
  }
  if (!tokens.empty()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::vector<Tokens> directives_in(Tokens tokens) {
  std::vector<Tokens> lines;
  for (std::size_t start = 0, end = 0; start < tokens.size(); start = end) {
    while (end < tokens.size() && tokens[end].directive == tokens[start].directive) ++end;
    if (tokens[start].directive != 0) lines.push_back(tokens.subspan(start, end - start));
  }
  return lines;
}

std::string real_literal(double value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
  return fmt::format("{:#.17g}", value);
}

bool mentions(Tokens tokens, std::string_view text) {
  return std::ranges::any_of(tokens, [text](const Token& token) { return token == text; });
}

Tokens statement_at(Tokens code, std::size_t at) {
  const auto is_one_of = [](const Token& token, std::string_view symbols) {
    return token.text.size() == 1 && symbols.find(token.text) != std::string_view::npos;
  };
  std::size_t end = at;
  while (end < code.size() && !is_one_of(code[end], ";)]}")) {
    if (code[end] == "{" && code[end - 1] != "=") break;
    end = is_one_of(code[end], "([{") ? closing_bracket(code, end) + 1 : end + 1;
  }
  return code.subspan(at, std::min(end, code.size()) - at);
}

std::vector<FunctionBody> functions_in(Tokens code) {
  std::vector<FunctionBody> functions;
  std::string_view name;
  for (std::size_t i = 1; i < code.size(); ++i) {
    if (code[i] == "(" && code[i - 1] != "__attribute__") name = code[i - 1].text;
    if (code[i] != "(" && code[i] != "{") continue;
    const std::size_t end = closing_bracket(code, i);
    if (code[i] == "{" && code[i - 1] == ")") functions.push_back({name, i, end});
    i = end;
  }
  return functions;
}

std::optional<Token> find_use(const std::vector<std::string_view>& names,
                              const std::vector<std::string>& roots, Tokens code, Tokens live) {
  std::multimap<std::string_view, Tokens> unvisited;
  for (const auto& [name, start, end] : functions_in(code))
    unvisited.emplace(name, code.subspan(start, end - start));
  for (const Tokens line : directives_in(live)) {
    if (line.size() > 3 && line[1] == "define") unvisited.emplace(line[2].text, line.subspan(3));
  }

  std::vector<std::string_view> used(roots.begin(), roots.end());
  for (std::size_t next = 0; next < used.size(); ++next) {
    while (const auto body = unvisited.extract(used[next])) {
      for (const Token& token : body.mapped()) {
        if (std::ranges::count(names, token.text) > 0) return token;
        if (unvisited.contains(token.text)) used.push_back(token.text);
      }
    }
  }
  return std::nullopt;
}

}  // namespace rasterproc
