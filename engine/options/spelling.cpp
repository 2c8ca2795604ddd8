#include "options/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/urls.hpp"

namespace rasterproc {
namespace {

thread_local Spelling thread_spelling = Spelling::cpp;

std::string in_python(const Option& option, std::string_view value) {
  if (option.takes == Option::Takes::nothing) value = "True";
  if (option.python.empty() || value.empty()) return fmt::format("`{}{}`", option.python, value);
  const bool is_bare =
      value == "True" || value.find_first_not_of("0123456789+-.eN") == std::string_view::npos;
  return fmt::format("`{0}={2}{1}{2}`", option.python, value, is_bare ? "" : "\"");
}

std::string spell(const Option& option, std::string_view value, Spelling spelling) {
  if (spelling == Spelling::command_line)
    return fmt::format("--{}{}{}", option.name, value.empty() ? "" : " ", value);
  if (option.name == "calc") return "the expression";
  if (spelling == Spelling::python) return in_python(option, value);

  const std::string note = value.empty() ? "" : fmt::format(" ({})", value);
  if (option.set.index() == 0) return fmt::format("`{}`", option.name);  // an argument in C and C++
  if (spelling == Spelling::c) return fmt::format("the option \"{}\"{}", option.name, note);
  return option.name == "nodata" && value == "none" ? "Output::mask"
                                                    : std::string(option.cpp) + note;
}

}  // namespace

ScopedSpelling::ScopedSpelling(Spelling spelling)
    : before_(std::exchange(thread_spelling, spelling)) {}
ScopedSpelling::~ScopedSpelling() { thread_spelling = before_; }

Spelling current_spelling() { return thread_spelling; }

std::string respelled(std::string_view message, Spelling spelling) {
  std::string text = without_secrets(message);
  // A wheel brings none of GDAL's programs.
  const std::size_t program = text.find(", as with gdal");
  if (spelling == Spelling::python && program != std::string::npos)
    text.erase(program, text.find_first_of(";\n", program) - program);
  for (auto start = text.find("`--"); start != std::string::npos;
       start = text.find("`--", start + 1)) {
    const std::size_t end = text.find('`', start + 1);
    if (end == std::string::npos) break;
    const std::string words = text.substr(start + 3, end - start - 3);
    const std::string name = words.substr(0, words.find(' '));
    const auto option = std::ranges::find(options(), name, &Option::name);
    if (option == options().end()) continue;
    const std::string value = words.substr(std::min(name.size() + 1, words.size()));
    text.replace(start, end + 1 - start, spell(*option, value, spelling));
  }
  return text;
}

}  // namespace rasterproc
