#include "kernel/private_arrays.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/constants.hpp"

namespace rasterproc {
namespace {

[[noreturn]] void give_up() { fail(ErrorKind::kernel, "an array cannot be sized"); }

bool is_any_of(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token.text) != words.end();
}

/// Whether `token` could be the type that begins a declaration, rather than a statement's keyword.
bool may_be_type(const Token& token) {
  return token.is_name() && !is_any_of(token, {"return", "else", "do", "case", "goto", "sizeof"});
}

bool is_number_type(const Token& token) {
  const std::string base(token.text.substr(0, token.text.find_first_of("123468")));
  return token.is_name() && (base == "real" || base == "reals" || scalar_type({base}));
}

/// Attributes may stand anywhere in a declaration, and do not much change its size.
std::vector<Token> without_attributes(Tokens code) {
  std::vector<Token> kept;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] == "__attribute__" && i + 1 < code.size()) {
      i = closing_bracket(code, i + 1);
    } else {
      kept.push_back(code[i]);
    }
  }
  return kept;
}

/// Whether a macro declares an array, and so one for every time that it is used.
bool macro_declares_array(Tokens line) {
  for (std::size_t i = 3; i + 2 < line.size(); ++i) {
    const bool pasted = line[i] == "##";
    if ((may_be_type(line[i]) || pasted) && line[i + 1].is_name() && line[i + 2] == "[")
      return true;
  }
  return false;
}

/// Adds up the private arrays that some code declares, and throws if it cannot size one.
class Scanner {
 public:
  Scanner(Tokens code, const BoundKernel& bound, Precision precision)
      : code_(code), constants_(bound), precision_(precision) {
    for (const FunctionBody& body : functions_in(code)) functions_.push_back({body});
  }

  double total_bytes() {
    double bytes = 0;
    std::size_t struct_end = 0;
    for (std::size_t i = 0; i + 1 < code_.size(); ++i) {
      if (is_any_of(code_[i], {"struct", "union"})) struct_end = std::max(struct_end, body_end(i));
      if (!may_be_type(code_[i]) || (i > 0 && may_be_type(code_[i - 1]))) continue;
      const double declared = declaration_bytes(i);
      // A type that holds an array may have any number of instances.
      if (declared > 0 && (i < struct_end || code_[i] == "typedef")) give_up();
      if (declared > 0) bytes += declared * instances_at(i, 0);
    }
    return bytes;
  }

 private:
  struct Function : FunctionBody {
    double instances = 0;  ///< Inlined copies of the function; 0 until they are counted.
  };

  [[nodiscard]] std::size_t body_end(std::size_t at) const {
    while (at < code_.size() && code_[at].is_name()) ++at;
    return at < code_.size() && code_[at] == "{" ? closing_bracket(code_, at) : 0;
  }

  /// How many copies of the code at `at`, each with its own arrays, exist once calls are inlined.
  double instances_at(std::size_t at, int depth) {
    const auto function = std::ranges::find_if(
        functions_, [at](const Function& each) { return each.start <= at && at < each.end; });
    if (function == functions_.end()) return 1;
    if (depth > most_call_depth) give_up();
    if (function->instances > 0) return function->instances;
    double calls = 0;
    for (const Function& caller : functions_) {
      for (std::size_t i = caller.start; i + 1 < caller.end; ++i) {
        if (code_[i] == function->name && code_[i + 1] == "(") calls += instances_at(i, depth + 1);
      }
    }
    return function->instances = std::max(calls, 1.0);
  }

  /// The bytes of the arrays in a declaration such as `float a[4], b, c[2][3]` that starts at `at`.
  double declaration_bytes(std::size_t at) {
    std::size_t name = at;
    while (name + 1 < code_.size() && code_[name + 1].is_name()) ++name;
    if (name + 1 < code_.size() && code_[name + 1] == "*" && is_number_type(code_[name])) ++name;
    const Tokens type = code_.subspan(at, name - at);
    if (type.empty() || std::ranges::any_of(type, [](const Token& word) {
          return is_any_of(word,
                           {"constant", "__constant", "local", "__local", "global", "__global"});
        })) {
      return 0;
    }
    double elements = 0;
    for (const Tokens declarator : split_at_commas(statement_at(code_, name))) {
      if (declarator.size() > 1 && declarator[1] == "[") elements += element_count(declarator);
    }
    return elements > 0 ? elements * element_bytes(type) : 0;
  }

  double element_count(Tokens declarator) {
    double count = 1;
    for (std::size_t open = 1; open < declarator.size() && declarator[open] == "[";) {
      const std::size_t close = closing_bracket(declarator, open);
      // An initializer has fewer elements than tokens.
      count *= close == open + 1 ? static_cast<double>(declarator.size() - close)
                                 : evaluate(declarator.subspan(open + 1, close - open - 1));
      open = close + 1;
    }
    return count;
  }

  [[nodiscard]] double element_bytes(Tokens type) const {
    std::vector<std::string> words;
    double lanes = 1;
    for (const Token& token : type) {
      if (is_any_of(token, {"const", "volatile", "private", "__private"})) continue;
      const std::string_view base = token.text.substr(0, token.text.find_first_of("123468"));
      if (base != token.text) lanes = parse_number(token.text.substr(base.size()));
      if (base == "reals") lanes = 16;
      if (base == "real" || base == "reals") {
        words.emplace_back(precision_ == Precision::float32 ? "float" : "double");
      } else {
        words.emplace_back(base == "bool" ? "char" : base);
      }
    }
    const std::optional<PixelType> scalar = scalar_type(words);
    if (!scalar) give_up();
    return static_cast<double>(size_of(*scalar)) * (lanes == 3 ? 4 : lanes);
  }

  double evaluate(Tokens tokens) {
    // Division is not rounded down here, which errs on the large side, except in a difference.
    const double value = constants_.evaluate(tokens);
    if (!(value >= 0)) give_up();
    return std::ceil(value);
  }

  static constexpr int most_call_depth = 64;

  Tokens code_;
  Constants constants_;
  Precision precision_;
  std::vector<Function> functions_;
};

/// Whether every "[" belongs to an index or to a declaration of a shape that the scanner knows.
bool has_only_simple_arrays(Tokens code) {
  for (std::size_t i = 3; i < code.size(); ++i) {
    if (code[i] != "[") continue;
    const bool in_brackets =
        i > 3 && code[i - 1] == ")" && code[i - 3] == "(" && is_number_type(code[i - 4]);
    if (in_brackets) return false;
    if (!code[i - 1].is_name()) continue;
    const bool of_pointers = code[i - 2] == "*" && is_number_type(code[i - 3]);
    const std::size_t after = closing_bracket(code, i) + 1;
    const bool of_structs = code[i - 2] == "}" && after < code.size() && code[after] == ";";
    if (of_pointers || of_structs) return false;
  }
  return true;
}

}  // namespace

std::optional<std::uint64_t> private_array_bytes(const BoundKernel& bound, Precision precision) {
  const Tokens tokens = bound.file->source.tokens();
  if (!mentions(tokens, "[")) return 0;
  const std::vector<Token> code = without_attributes(bound.file->code);
  if (std::ranges::any_of(directives_in(tokens), macro_declares_array) ||
      !has_only_simple_arrays(code)) {
    return std::nullopt;
  }
  try {
    const double bytes = Scanner(code, bound, precision).total_bytes();
    return static_cast<std::uint64_t>(std::min(0x1p60, bytes));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace rasterproc
