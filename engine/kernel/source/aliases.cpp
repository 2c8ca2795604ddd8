#include "kernel/source/aliases.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace rasterproc {
namespace {

/// Where expansion stops, so that macros that double each other cannot exhaust the memory.
constexpr std::size_t most_expansions = 1 << 20;
constexpr std::size_t most_depth = 32;

class Aliases {
 public:
  explicit Aliases(Tokens tokens) {
    for (const Tokens line : directives_in(tokens)) {
      if (line.size() < 3 || line[1] != "define") continue;
      const bool takes_arguments = line.size() > 3 && line[3] == "(" &&
                                   line[3].offset == line[2].offset + line[2].text.size();
      if (!takes_arguments) define(line[2].text, line.subspan(3));
    }
    for (std::size_t start = 0; start < tokens.size(); ++start) {
      if (tokens[start] != "typedef") continue;
      std::size_t end = start + 1;
      while (end < tokens.size() && tokens[end].is_name()) ++end;
      if (end < tokens.size() && tokens[end] == ";" && end > start + 2) {
        define(tokens[end - 1].text, tokens.subspan(start + 1, end - start - 2));
      }
      start = end;
    }
  }

  /// What `token` stands for keeps the place where it was used.
  void expand(const Token& token, std::size_t offset, std::vector<Token>& into) {
    const auto found = meanings_.find(token.text);
    if (found == meanings_.end() || !found->second || std::ranges::count(open_, token.text) > 0 ||
        open_.size() == most_depth || ++expansions_ > most_expansions ||
        into.size() > most_expansions) {
      into.push_back({token.kind, token.text, offset});
      return;
    }
    open_.push_back(token.text);
    for (const Token& part : *found->second) expand(part, offset, into);
    open_.pop_back();
  }

 private:
  void define(std::string_view name, Tokens meaning) {
    auto& known = meanings_.try_emplace(name, meaning).first->second;
    if (known && !std::ranges::equal(*known, meaning, {}, &Token::text, &Token::text))
      known.reset();
  }

  std::map<std::string_view, std::optional<Tokens>> meanings_;
  std::vector<std::string_view> open_;
  std::size_t expansions_ = 0;
};

}  // namespace

std::vector<Token> code_without_aliases(Tokens live) {
  Aliases aliases(live);
  std::vector<Token> code;
  for (const Token& token : live) {
    if (token.directive == 0) aliases.expand(token, token.offset, code);
  }
  return code;
}

}  // namespace rasterproc
