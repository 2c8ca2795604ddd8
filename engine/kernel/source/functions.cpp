#include "kernel/source/functions.hpp"

#include <algorithm>
#include <map>

namespace rasterproc {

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
