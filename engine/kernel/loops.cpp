#include "kernel/loops.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/fail.hpp"
#include "kernel/constants.hpp"

namespace rasterproc {
namespace {

/// Compiling this many tokens takes PoCL about 3 s.
constexpr double most_unrolled_tokens = 16'000;

/// What a token becomes once the maths functions are inlined, in tokens.
double weight_of(const Token& token) {
  constexpr std::array long_functions{"exp", "exp2", "exp10", "log",  "log2", "log10", "sin",
                                      "cos", "tan",  "asin",  "acos", "atan", "atan2", "hypot"};
  return std::ranges::count(long_functions, token.text) > 0 ? 50 : 1;
}

/// Measures code as it would be with all calls inlined and all loops unrolled. Throws a kernel
/// error that names the loop, if there is one that cannot be.
class Unroller {
 public:
  explicit Unroller(const BoundKernel& bound) : file_(*bound.file), constants_(bound) {
    for (const FunctionBody& body : functions_in(code_)) uncounted_.emplace(body.name, body);
  }

  double tokens_of(std::string_view function) {
    if (const auto found = uncounted_.extract(function))
      counted_[function] = tokens_between(found.mapped().start, found.mapped().end);
    const auto found = counted_.find(function);
    return found != counted_.end() ? found->second : 0;
  }

  std::vector<std::size_t> loops;

 private:
  [[noreturn]] void refuse(std::size_t loop, std::string_view why) const {
    fail(ErrorKind::kernel, "the loop at {} {}", file_.source.locate(code_[loop].offset), why);
  }

  double tokens_between(std::size_t start, std::size_t end) {
    double tokens = 0;
    for (std::size_t i = start; i < end; ++i) {
      if (code_[i] == "while") refuse(i, "has no fixed number of rounds");
      if (code_[i] != "for") {
        tokens += weight_of(code_[i]) + (code_[i + 1] == "(" ? tokens_of(code_[i].text) : 0);
        continue;
      }
      const std::size_t body = closing_bracket(code_, i + 1) + 1;
      const std::size_t after = std::min(end_of_statement(body), end);
      const double rounds = rounds_of(i);
      tokens += rounds * tokens_between(body, after);
      if (tokens > most_unrolled_tokens) refuse(i, "is too long to unroll");
      loops.push_back(code_[i].offset);
      i = after - 1;
    }
    return tokens;
  }

  [[nodiscard]] std::size_t end_of_statement(std::size_t at) const {
    if (at + 1 >= code_.size()) return code_.size();
    if (code_[at] == "{") return closing_bracket(code_, at) + 1;
    if (code_[at] != "for" && code_[at] != "if") return at + statement_at(code_, at).size() + 1;
    const std::size_t end = end_of_statement(closing_bracket(code_, at + 1) + 1);
    const bool has_else = code_[at] == "if" && end < code_.size() && code_[end] == "else";
    return has_else ? end_of_statement(end + 1) : end;
  }

  /// The rounds of a loop such as `for (int i = FIRST; i <= LAST; i += STEP)`, to within one.
  double rounds_of(std::size_t loop) {
    std::array<Tokens, 3> clauses;
    std::size_t at = loop + 2;
    for (Tokens& clause : clauses) {
      clause = statement_at(code_, std::min(at, code_.size()));
      at += clause.size() + 1;
    }
    const auto& [start, test, step] = clauses;
    const auto first = std::ranges::find(start, "=", &Token::text);
    if (first == start.end() || test.size() < 3 || test[0].text != std::prev(first)->text)
      refuse(loop, "has no fixed number of rounds");
    try {
      const double span = constants_.evaluate(test.subspan(2)) -
                          constants_.evaluate({std::next(first), start.end()});
      const auto by =
          std::ranges::find_if(step, [](const Token& token) { return token.text.ends_with('='); });
      const double stride = by != step.end() ? constants_.evaluate({std::next(by), step.end()}) : 1;
      return std::floor(std::abs(span / stride)) + 1;
    } catch (const Error&) {
      refuse(loop, "has ends that are not constants");
    }
  }

  const KernelFile& file_;
  Tokens code_ = file_.code;
  Constants constants_;
  std::map<std::string_view, FunctionBody> uncounted_;
  std::map<std::string_view, double> counted_;
};

/// The functions that are called for one cell at a time.
std::vector<std::string> scalar_functions(const BoundKernel& bound) {
  const KernelFile& file = *bound.file;
  if (file.plain) return {file.plain->entry};
  std::vector<std::string> names{"pixel"};
  for (const BoundKernel::Pass& pass : bound.passes) {
    if (pass.layers > 0 && pass.block_side == 0) names.push_back("make_" + pass.name);
  }
  std::erase_if(names, [&](const std::string& name) { return file.is_vectorised(name); });
  return names;
}

}  // namespace

Unrolling plan_unrolling(const BoundKernel& bound) {
  const KernelFile& file = *bound.file;
  // A kernel may unroll its own loops, and one with barriers cannot be vectorised along a row.
  if (!file.is_users() || mentions(file.live, "unroll") || mentions(file.live, "barrier"))
    return {};
  Unrolling unrolling;
  for (const std::string& function : scalar_functions(bound)) {
    try {
      Unroller unroller(bound);
      unroller.tokens_of(function);
      unrolling.loops.insert(unrolling.loops.end(), unroller.loops.begin(), unroller.loops.end());
    } catch (const Error& error) {
      unrolling.obstacle = error.what();
    }
  }
  return unrolling;
}

std::string unrolled(std::string text, const Unrolling& unrolling) {
  if (unrolling.loops.empty()) return text;
  for (const std::size_t offset : unrolling.loops) {
    if (text.compare(offset, 3, "for") == 0) text.replace(offset, 3, "RP_");
  }
  return "#define RP_ _Pragma(\"unroll\") for\n" + text;
}

}  // namespace rasterproc
