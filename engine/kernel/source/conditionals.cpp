#include "kernel/source/conditionals.hpp"

#include <algorithm>
#include <map>

namespace rasterproc {
namespace {

/// In this order, so that "and" is the least of two and "or" the greatest.
enum class Truth { no, maybe, yes };

Truth opposite(Truth truth) { return static_cast<Truth>(2 - static_cast<int>(truth)); }

class Branches {
 public:
  explicit Branches(const std::vector<std::string>& given) {
    for (const std::string& name : given) defined_[name] = Truth::maybe;
  }

  [[nodiscard]] Truth is_live() const { return open_.empty() ? Truth::yes : open_.back().live; }

  void obey(Tokens line) {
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

}  // namespace

std::vector<Token> without_dead_branches(Tokens tokens, const std::vector<std::string>& given) {
  const std::vector<Tokens> directives = directives_in(tokens);
  auto next_directive = directives.begin();
  Branches branches(given);
  std::vector<Token> kept;
  for (const Token& token : tokens) {
    if (next_directive != directives.end() && &token == next_directive->data())
      branches.obey(*next_directive++);
    if (branches.is_live() != Truth::no) kept.push_back(token);
  }
  return kept;
}

}  // namespace rasterproc
