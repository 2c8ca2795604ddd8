#include "kernel/source/signature.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

struct KernelFunction {
  std::string name;
  std::size_t offset;
  Tokens arguments;
  Tokens heading;  ///< All the tokens before the body.
  bool has_variants = false;
};

/// The index after any `__attribute__((...))` that starts at `at`.
std::size_t past_attributes(Tokens code, std::size_t at) {
  while (at + 1 < code.size() && code[at] == "__attribute__")
    at = closing_bracket(code, at + 1) + 1;
  return at;
}

/// The definition that the word `kernel` at `at` begins, unless it begins only a prototype.
std::optional<KernelFunction> function_at(Tokens code, std::size_t at) {
  std::size_t start = at;
  while (start > 0 && code[start - 1] != ";" && code[start - 1] != "}") --start;
  for (; at + 1 < code.size() && code[at].is_name(); at = past_attributes(code, at + 1)) {
    if (code[at + 1] != "(") continue;
    const std::size_t close = closing_bracket(code, at + 1);
    const std::size_t after = past_attributes(code, close + 1);
    if (after < code.size() && code[after] == ";") break;
    return KernelFunction{std::string(code[at].text), code[at].offset,
                          code.subspan(at + 2, close - at - 2),
                          code.subspan(start, std::min(after, code.size()) - start)};
  }
  return std::nullopt;
}

std::vector<KernelFunction> kernel_functions(Tokens code) {
  std::vector<KernelFunction> functions;
  for (std::size_t i = 0; i + 1 < code.size(); ++i) {
    if ((code[i] != "kernel" && code[i] != "__kernel") || !code[i + 1].is_name()) continue;
    const auto function = function_at(code, i);
    if (!function) continue;
    // A second definition can only be in another branch of an #if.
    const auto first = std::ranges::find(functions, function->name, &KernelFunction::name);
    if (first == functions.end()) {
      functions.push_back(*function);
    } else if (!std::ranges::equal(first->arguments, function->arguments, {}, &Token::text,
                                   &Token::text)) {
      first->has_variants = true;
    }
  }
  return functions;
}

std::optional<Size> work_group_hint(Tokens heading) {
  const auto word = std::ranges::find(heading, "work_group_size_hint", &Token::text);
  const auto open = static_cast<std::size_t>(word - heading.begin()) + 1;
  if (open >= heading.size()) return std::nullopt;
  std::vector<std::int64_t> sides;
  for (const Tokens side :
       split_at_commas(heading.subspan(open + 1, closing_bracket(heading, open) - open - 1))) {
    if (side.size() != 1 || side[0].text.size() > 4 || !std::ranges::all_of(side[0].text, is_digit))
      return std::nullopt;
    sides.push_back(parse_integer(side[0].text));
  }
  return sides.size() == 3 && sides[0] * sides[1] > 0 ? std::optional(Size{sides[0], sides[1]})
                                                      : std::nullopt;
}

using Words = std::vector<std::string>;

/// Removes every `word` from `words`, and says whether there was one.
bool take_word(Words& words, std::string_view word) { return std::erase(words, word) > 0; }

/// Reads a pointer, given the words before its star. Nothing if it is of no kind that is known.
std::optional<Signature::Argument> read_pointer(const std::string& name, Words words) {
  using Kind = Signature::Argument::Kind;
  Signature::Argument argument{take_word(words, "const") ? Kind::input : Kind::output, name};
  take_word(words, "volatile");
  if (take_word(words, "constant")) {
    argument.kind = Kind::matrix;
  } else if (take_word(words, "local") && !words.empty()) {
    argument.kind = Kind::local_array;
    if (const auto digits = words.back().find_first_of("123456789"); digits != std::string::npos) {
      argument.vector_size = static_cast<int>(parse_integer(words.back().substr(digits, 2)));
      words.back().resize(digits);
    }
  } else if (!take_word(words, "global")) {
    return std::nullopt;
  }
  const std::optional<PixelType> type = scalar_type(words);
  argument.type = type.value_or(argument.type);
  return type ? std::optional(argument) : std::nullopt;
}

std::optional<Signature::Argument> read_by_value(const std::string& name, Words words) {
  using Kind = Signature::Argument::Kind;
  take_word(words, "const");
  take_word(words, "private");
  if (take_word(words, "sampler_t")) return {{Kind::sampler, name}};
  if (take_word(words, "image2d_t")) {
    if (take_word(words, "read_write")) return std::nullopt;
    return {{.kind = take_word(words, "write_only") ? Kind::output : Kind::input,
             .name = name,
             .is_image = true}};
  }
  if (const auto type = scalar_type(words)) return {{Kind::scalar, name, *type}};
  return std::nullopt;
}

Signature::Argument read_argument(Tokens declaration) {
  std::string name;
  Words words;  // those before the name, and before any star
  std::size_t stars = mentions(declaration, "[") ? 1 : 0;
  bool is_past_a_star = false;
  for (std::size_t i = past_attributes(declaration, 0);
       i < declaration.size() && declaration[i] != "["; i = past_attributes(declaration, i + 1)) {
    const std::string_view text = declaration[i].text;
    if (text.starts_with('*')) stars += text.size();
    if (!name.empty() && !is_past_a_star)
      words.push_back(name.starts_with("__") ? name.substr(2) : name);
    is_past_a_star = is_past_a_star || text.starts_with('*');
    name = declaration[i].is_name() ? text : "";
  }
  if (words.empty() || name.empty())
    fail(ErrorKind::kernel, "an argument lacks its type or its name");
  const auto argument = stars == 0 ? read_by_value(name, words) : read_pointer(name, words);
  if (argument && stars < 2) return *argument;
  fail(ErrorKind::kernel,
       "argument '{}' is of type {}{}; a plain kernel takes read_only and write_only image2d_t, "
       "sampler_t, single numbers, and global, constant and local pointers to single numbers",
       name, join(words, " "), std::string(stars, '*'));
}

/// OpenCL's name for each PixelType, in that enum's order.
constexpr std::array opencl_names{"uchar", "char",  "ushort", "short", "uint",
                                  "int",   "ulong", "long",   "float", "double"};

}  // namespace

bool Signature::has_images() const { return std::ranges::any_of(arguments, &Argument::is_image); }

bool Signature::has_buffers() const { return std::ranges::any_of(arguments, &Argument::is_buffer); }

std::vector<Signature::Argument> Signature::all(Argument::Kind kind) const {
  std::vector<Argument> found = arguments;
  std::erase_if(found, [kind](const Argument& argument) { return argument.kind != kind; });
  return found;
}

std::string_view opencl_name(PixelType type) {
  return opencl_names.at(static_cast<std::size_t>(type));
}

std::optional<PixelType> scalar_type(const std::vector<std::string>& words) {
  std::string sign;
  std::string base;
  for (const std::string& word : words) {
    if (word == "unsigned") {
      sign = "u";
    } else if (word != "signed" && word != "int") {
      base += word;
    }
  }
  const auto found = std::ranges::find(opencl_names, sign + (base.empty() ? "int" : base));
  if (found == opencl_names.end()) return std::nullopt;
  return static_cast<PixelType>(found - opencl_names.begin());
}

std::optional<Signature> find_signature(const SourceText& source, Tokens code,
                                        const std::string& entry) {
  const std::vector<KernelFunction> functions = kernel_functions(code);
  if (functions.empty()) return std::nullopt;
  if (entry.empty() && functions.size() > 1) {
    fail(ErrorKind::usage, "{}: there are several kernel functions ({}); choose one with `--entry`",
         source.locate(functions[1].offset), join(names_of(functions)));
  }
  const auto function = entry.empty() ? functions.begin()
                                      : std::ranges::find(functions, entry, &KernelFunction::name);
  if (function == functions.end()) {
    fail(ErrorKind::usage, "`--entry`: there is no kernel function '{}'; {}", entry,
         suggestion(entry, names_of(functions)));
  }

  Signature signature{
      function->name, source.locate(function->offset), {}, work_group_hint(function->heading)};
  if (function->has_variants) {
    fail(ErrorKind::kernel,
         "{}: the arguments of '{}' depend on an #if that only the compiler can decide; "
         "keep one of its definitions",
         signature.place, signature.entry);
  }
  for (const Tokens declaration : split_at_commas(function->arguments)) {
    if (declaration.size() == 1 && declaration[0] == "void") continue;
    const std::string place =
        declaration.empty() ? signature.place : source.locate(declaration.back().offset);
    signature.arguments.push_back(
        with_error_prefix(ErrorKind::kernel, place, [&] { return read_argument(declaration); }));
  }
  return signature;
}

}  // namespace rasterproc
