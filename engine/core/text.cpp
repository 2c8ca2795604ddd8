#include "core/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/fail.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substituted = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({substituted, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_name_character);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string plain_text(std::string_view contents, std::string_view name, ErrorKind kind) {
  if (contents.find('\0') != std::string_view::npos)
    fail(kind, "{} is binary or UTF-16; save it as UTF-8 text", name);
  if (contents.starts_with("\xEF\xBB\xBF")) contents.remove_prefix(3);
  std::string text;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    if (!contents.substr(i).starts_with("\r\n")) text += contents[i] == '\r' ? '\n' : contents[i];
  }
  return replaced(std::move(text), "\xC2\xA0", " ");
}

bool precedes_naturally(std::string_view a, std::string_view b) {
  // A number is ordered by how many digits it has after its leading zeros, and then by those.
  const auto take = [](std::string_view& text) {
    std::string_view piece{text.begin(), std::ranges::find_if_not(text, is_digit)};
    const char first = piece.empty() ? text[0] : '0';
    text.remove_prefix(std::max<std::size_t>(piece.size(), 1));
    piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size()));
    return std::tuple(static_cast<unsigned char>(first), piece.size(), piece);
  };
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    const auto ours = take(left);
    if (const auto theirs = take(right); ours != theirs) return ours < theirs;
  }
  return left.empty() == right.empty() ? a < b : left.empty();
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> nearest_name(std::string_view unknown,
                                        const std::vector<std::string>& known) {
  const auto distance = [lower = lower_case(unknown)](const std::string& name) {
    // Two letters that have changed places are one slip.
    const std::string own = lower_case(name);
    const std::size_t edits = edit_distance(lower, own);
    return edits == 2 && std::ranges::is_permutation(lower, own) ? 1 : edits;
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() ||
      distance(*nearest) > std::min<std::size_t>(2, nearest->size() / 2)) {
    return std::nullopt;
  }
  return *nearest;
}

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known) {
  if (const auto nearest = nearest_name(unknown, known))
    return fmt::format("did you mean '{}'?", *nearest);
  return known.empty() ? "there are none" : "choose from " + join(known);
}

}  // namespace rasterproc
