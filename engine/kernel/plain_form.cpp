#include "kernel/plain_form.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

using Role = Signature::Argument::Kind;

const Parameter* declared_parameter(const KernelInfo& info, const std::string& name) {
  const auto found = std::ranges::find(info.parameters, name, &Parameter::name);
  return found != info.parameters.end() ? &*found : nullptr;
}

/// A const buffer is a matrix if the header says so. If no buffer is const, only the last is an
/// output.
void settle_buffers(Signature& signature, const KernelInfo& info) {
  Signature::Argument* last = nullptr;
  bool has_const = false;
  for (Signature::Argument& argument : signature.arguments) {
    const Parameter* parameter = declared_parameter(info, argument.name);
    if (argument.is_buffer() && parameter != nullptr && parameter->type == ParameterType::matrix)
      argument.kind = Role::matrix;
    if (!argument.is_buffer()) continue;
    has_const = has_const || argument.kind == Role::input;
    last = &argument;
  }
  for (Signature::Argument& argument : signature.arguments) {
    if (argument.is_buffer() && !has_const && &argument != last) argument.kind = Role::input;
  }
}

/// The file's tokens without its other kernel functions, which may have other dimensions.
std::vector<Token> tokens_for_entry(const KernelFile& file) {
  const Tokens tokens = file.source.tokens();
  std::vector<Token> kept;
  bool is_another = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "kernel" || tokens[i] == "__kernel") is_another = true;
    if (tokens[i] == file.plain->entry || tokens[i] == ";") is_another = false;
    if (tokens[i] == "{" && std::exchange(is_another, false)) {
      i = closing_bracket(tokens, i);
    } else {
      kept.push_back(tokens[i]);
    }
  }
  return kept;
}

bool asks_only_of_first_dimension(Tokens tokens) {
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool asks =
        tokens[i] == "get_global_id" || tokens[i] == "get_local_id" || tokens[i] == "get_group_id";
    if (asks && !tokens[i + 2].text.starts_with('0')) return false;
  }
  return true;
}

/// Whether a variable that is set to the global id of `axis` is multiplied by `width`.
bool counts_rows(Tokens tokens, char axis, const std::string& width) {
  std::string_view id;
  for (std::size_t i = 1; i + 3 < tokens.size(); ++i) {
    if (tokens[i] == "=" && tokens[i + 1] == "get_global_id" &&
        tokens[i + 3].text.starts_with(axis))
      id = tokens[i - 1].text;
    if (tokens[i] == "*" && std::minmax(tokens[i - 1].text, tokens[i + 1].text) ==
                                std::minmax<std::string_view>(id, width))
      return true;
  }
  return false;
}

/// Learns which dimension of a kernel on buffers is the row. Refuses one that cannot find a row.
void settle_dimensions(Signature& signature, Tokens tokens) {
  if (signature.is_one_dimensional || signature.has_images()) return;
  const std::vector<Signature::Argument> widths = signature.all(Role::width);
  if (!widths.empty()) {
    signature.has_rows_first = counts_rows(tokens, '0', widths[0].name) &&
                               !counts_rows(tokens, '1', widths[0].name) &&
                               !mentions(tokens, "get_local_id");
  } else if (!mentions(tokens, "get_global_size") && !mentions(tokens, "get_num_groups")) {
    fail(ErrorKind::kernel,
         "{}: '{}' sees one tile at a time, and has no argument for its size; name the buffers' "
         "sides 'width' and 'height'",
         signature.place, signature.entry);
  }
}

/// The kind of an integer argument, going by its name alone.
Role role_by_name(const std::string& name, const Signature& signature) {
  const std::string word = signature.has_buffers() ? lower_case(name) : name;
  if (word == "width" || word == "w" || word == "cols") return Role::width;
  if (word == "height" || word == "h" || word == "rows") return Role::height;
  return word == "n" && signature.is_one_dimensional ? Role::cell_count : Role::scalar;
}

void match_number(Signature::Argument& argument, const Signature& signature, KernelInfo& info) {
  const Role role =
      is_floating(argument.type) ? Role::scalar : role_by_name(argument.name, signature);
  const bool has_short_name = argument.name != "width" && argument.name != "height";
  if (declared_parameter(info, argument.name) != nullptr) {
    if (role == Role::scalar || has_short_name) return;
    fail(ErrorKind::kernel,
         "{}: the integer argument '{}' receives the tile's size, and cannot be a "
         "parameter too; rename it",
         signature.place, argument.name);
  }
  argument.kind = role;
  if (role != Role::scalar && !has_short_name) return;
  Parameter& parameter = info.parameters.emplace_back();
  parameter.name = argument.name;
  parameter.type = is_floating(argument.type) ? ParameterType::real : ParameterType::integer;
  parameter.is_optional = role != Role::scalar;
  if (parameter.is_optional) parameter.help = "Unless it is given, a size of the padded tile";
}

void match_pointer(const Signature::Argument& argument, const Signature& signature,
                   KernelInfo& info) {
  const bool is_matrix = argument.kind == Role::matrix;
  const ParameterType type = is_matrix ? ParameterType::matrix : ParameterType::integer;
  if (const Parameter* declared = declared_parameter(info, argument.name)) {
    if (declared->type == type) return;
    fail(ErrorKind::kernel, "{}: the parameter for the pointer '{}' must be of type {}",
         signature.place, argument.name, to_string(type));
  }
  Parameter& parameter = info.parameters.emplace_back();
  parameter.name = argument.name;
  parameter.type = type;
  if (is_matrix) return;
  parameter.range = {1, std::numeric_limits<std::int32_t>::max()};
  parameter.help = "The number of elements in local memory";
}

/// Inputs or outputs that the header does not describe take their names from the signature.
template <typename Band>
void match_bands(const Signature& signature, Role kind, std::vector<Band>& bands) {
  const std::string_view what = kind == Role::input ? "input" : "output";
  const std::vector<Signature::Argument> arguments = signature.all(kind);
  if (arguments.empty()) {
    fail(ErrorKind::kernel, "{}: '{}' takes no {}", signature.place, signature.entry,
         kind == Role::input ? "read_only image or global const buffer"
                             : "write_only image or global buffer");
  }
  if (!bands.empty() && bands.size() != arguments.size()) {
    fail(ErrorKind::kernel, "{}: '{}' takes {}, but the header declares {}", signature.place,
         signature.entry, counted(arguments.size(), what), counted(bands.size(), what));
  }
  for (std::size_t i = bands.size(); i < arguments.size(); ++i) {
    Band& band = bands.emplace_back();
    band.name = arguments[i].name;
    if constexpr (std::is_same_v<Band, KernelOutput>) {
      if (arguments[i].is_buffer()) band.type = arguments[i].type;
    }
  }
}

}  // namespace

void match_signature(KernelFile& file) {
  Signature& signature = file.plain.value();
  KernelInfo& info = file.info;
  settle_buffers(signature, info);
  const std::vector<Token> tokens = tokens_for_entry(file);
  signature.is_one_dimensional = !signature.has_images() && asks_only_of_first_dimension(tokens);
  file.declares_outputs = !info.outputs.empty();
  match_bands(signature, Role::input, info.inputs);
  match_bands(signature, Role::output, info.outputs);
  for (const Parameter& parameter : info.parameters) {
    if (parameter.type != ParameterType::matrix ||
        std::ranges::count(names_of(signature.all(Role::matrix)), parameter.name) > 0)
      continue;
    fail(ErrorKind::kernel, "{}: the matrix '{}' needs a constant pointer of that name",
         signature.place, parameter.name);
  }
  for (Signature::Argument& argument : signature.arguments) {
    if (argument.kind == Role::scalar) match_number(argument, signature, info);
    if (argument.kind == Role::matrix || argument.kind == Role::local_array)
      match_pointer(argument, signature, info);
  }
  settle_dimensions(signature, tokens);
}

}  // namespace rasterproc
