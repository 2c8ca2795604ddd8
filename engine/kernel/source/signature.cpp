#include "kernel/source/signature.hpp"

#include <algorithm>
#include <map>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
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

Signature::Argument read_argument(Tokens declaration) {
  std::vector<std::string> words;
  for (std::size_t i = past_attributes(declaration, 0);
       i < declaration.size() && declaration[i] != "["; i = past_attributes(declaration, i + 1)) {
    if (declaration[i].is_name()) words.emplace_back(declaration[i].text);
  }
  if (words.size() < 2) fail(ErrorKind::kernel, "an argument lacks its type or its name");
  const std::string name = words.back();
  words.pop_back();
  for (std::string& word : words) word = word.starts_with("__") ? word.substr(2) : word;
  std::erase_if(words, [](const auto& word) { return word == "const" || word == "private"; });
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };

  using Kind = Signature::Argument::Kind;
  std::string what = "of type " + join(words, " ");
  if (mentions(declaration, "*") || mentions(declaration, "**") || mentions(declaration, "[")) {
    what = "a pointer";
  } else if (has("sampler_t")) {
    fail(ErrorKind::kernel,
         "argument '{}' is a sampler; declare it outside the function, as a constant sampler_t",
         name);
  } else if (has("image2d_t") && !has("read_write")) {
    return {has("write_only") ? Kind::output : Kind::input, name};
  } else if (const auto type = scalar_type(words)) {
    return {Kind::scalar, name, *type};
  }
  fail(ErrorKind::kernel,
       "argument '{}' is {}; a plain kernel takes read_only and write_only image2d_t, and single "
       "numbers",
       name, what);
}

}  // namespace

bool Signature::Argument::is_frame_size() const {
  return kind == Kind::scalar && !is_floating(type) && (name == "width" || name == "height");
}

std::optional<PixelType> scalar_type(const std::vector<std::string>& words) {
  static const std::map<std::string, PixelType> types{
      {"char", PixelType::int8},     {"uchar", PixelType::uint8},  {"short", PixelType::int16},
      {"ushort", PixelType::uint16}, {"int", PixelType::int32},    {"uint", PixelType::uint32},
      {"long", PixelType::int64},    {"ulong", PixelType::uint64}, {"float", PixelType::float32},
      {"double", PixelType::float64}};
  std::string sign;
  std::string base;
  for (const std::string& word : words) {
    if (word == "unsigned") {
      sign = "u";
    } else if (word != "signed" && word != "int") {
      base += word;
    }
  }
  const auto found = types.find(sign + (base.empty() ? "int" : base));
  return found == types.end() ? std::nullopt : std::optional(found->second);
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
