#include "kernel/source/preprocessor.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace rasterproc {
namespace {

/// Three-valued logic, ordered so that "and" is the minimum and "or" the maximum.
enum class Truth { no, maybe, yes };

Truth opposite(Truth truth) { return static_cast<Truth>(2 - static_cast<int>(truth)); }

/// Follows #if, #define and #undef to tell whether the current line is compiled.
class Branches {
 public:
  explicit Branches(const std::vector<std::string>& given) {
    for (const std::string& name : given) defined_[name] = Truth::maybe;
  }

  [[nodiscard]] Truth is_live() const { return open_.empty() ? Truth::yes : open_.back().live; }

  void apply(Tokens line) {
    if (line.size() < 2) return;
    const std::string_view word = line[1].text;
    const Tokens rest = line.subspan(2);
    if (word.starts_with("if")) open_.push_back({is_live()});
    if (!open_.empty() && (word.starts_with("if") || word.starts_with("el"))) {
      Conditional& conditional = open_.back();
      const Truth test = word == "else" ? Truth::yes : evaluate(word, rest);
      conditional.live = std::min({conditional.outer, opposite(conditional.taken), test});
      conditional.taken = std::max(conditional.taken, test);
    } else if (word == "endif" && !open_.empty()) {
      open_.pop_back();
    } else if ((word == "define" || word == "undef") && !rest.empty()) {
      const Truth before = is_defined(rest[0].text);
      defined_[rest[0].text] =
          word == "define" ? std::max(before, is_live()) : std::min(before, opposite(is_live()));
    }
  }

 private:
  struct Conditional {
    Truth outer;
    Truth taken = Truth::no;
    Truth live = Truth::no;
  };

  [[nodiscard]] Truth is_defined(std::string_view name) const {
    if (const auto found = defined_.find(name); found != defined_.end()) return found->second;
    const bool may_be_the_compilers = std::ranges::any_of(
        std::initializer_list<std::string_view>{"_", "cl_", "CL_", "CLK_", "FP_", "M_", "FLT_",
                                                "DBL_", "HUGE_", "NAN", "INFINITY", "MAXFLOAT",
                                                "HALO_"},
        [name](std::string_view prefix) { return name.starts_with(prefix); });
    return may_be_the_compilers || name.ends_with("_MAX") || name.ends_with("_MIN") ? Truth::maybe
                                                                                    : Truth::no;
  }

  [[nodiscard]] Truth evaluate(std::string_view word, Tokens test) const {
    if (test.empty()) return Truth::maybe;
    if (word == "ifdef") return is_defined(test[0].text);
    if (word == "ifndef") return opposite(is_defined(test[0].text));
    if (test.size() == 1 && test[0] == "0") return Truth::no;
    if (test.size() == 1 && test[0] == "1") return Truth::yes;
    const bool is_negated = test[0] == "!";
    if (is_negated) test = test.subspan(1);
    const bool is_simple = test.size() == 2 || (test.size() == 4 && test[1] == "(");
    if (!is_simple || test[0] != "defined") return Truth::maybe;
    const Truth defined = is_defined(test[test.size() / 2].text);
    return is_negated ? opposite(defined) : defined;
  }

  std::vector<Conditional> open_;
  std::map<std::string_view, Truth> defined_;
};

/// Where expansion stops, so that macros that double each other cannot exhaust the memory.
constexpr std::size_t most_expansions = 1 << 20;
constexpr std::size_t most_depth = 32;

/// Expands macros without arguments, and typedefs of plain types.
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

  /// Appends the expansion of `token`. All its tokens take `offset`, the place of use.
  void expand(const Token& token, std::size_t offset, std::vector<Token>& into) {
    const auto found = definitions_.find(token.text);
    if (found == definitions_.end() || !found->second ||
        std::ranges::count(open_, token.text) > 0 || open_.size() == most_depth ||
        ++expansions_ > most_expansions || into.size() > most_expansions) {
      into.push_back({token.kind, token.text, offset});
      return;
    }
    open_.push_back(token.text);
    for (const Token& part : *found->second) expand(part, offset, into);
    open_.pop_back();
  }

 private:
  void define(std::string_view name, Tokens definition) {
    auto& known = definitions_.try_emplace(name, definition).first->second;
    if (known && !std::ranges::equal(*known, definition, {}, &Token::text, &Token::text))
      known.reset();
  }

  std::map<std::string_view, std::optional<Tokens>> definitions_;
  std::vector<std::string_view> open_;
  std::size_t expansions_ = 0;
};

}  // namespace

std::vector<Token> without_dead_branches(Tokens tokens, const std::vector<std::string>& given) {
  const std::vector<Tokens> directives = directives_in(tokens);
  auto next_directive = directives.begin();
  Branches branches(given);
  std::vector<Token> kept;
  for (const Token& token : tokens) {
    if (next_directive != directives.end() && &token == next_directive->data())
      branches.apply(*next_directive++);
    if (branches.is_live() != Truth::no) kept.push_back(token);
  }
  return kept;
}

std::vector<Token> code_without_aliases(Tokens live) {
  Aliases aliases(live);
  std::vector<Token> code;
  for (const Token& token : live) {
    if (token.directive == 0) aliases.expand(token, token.offset, code);
  }
  return code;
}

}  // namespace rasterproc
