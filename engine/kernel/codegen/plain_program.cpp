#include "kernel/codegen/plain_program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/codegen/preludes.hpp"
#include "kernel/loops.hpp"

namespace rasterproc {
namespace {

using Kind = Argument::Kind;
using PlainRole = Signature::Argument::Kind;

/// What an argument receives, and the same in words.
struct BoundArgument {
  Argument argument;
  std::string meaning;
};

/// Binds the arguments of a plain kernel, which must be given to it in order.
class ArgumentBinder {
 public:
  explicit ArgumentBinder(const BoundKernel& bound) : bound_(bound), tables_(bound.tables.size()) {}

  BoundArgument operator()(const Signature::Argument& argument) {
    if (argument.holds_cells()) return cells(argument);
    if (argument.kind == PlainRole::sampler)
      return {{Kind::sampler}, "a sampler: nearest, clamped, in cells"};
    if (argument.kind == PlainRole::matrix) return matrix(argument);
    if (argument.kind == PlainRole::local_array) return local_array(argument);
    if (bound_.texts.contains(argument.name)) {
      return {number_argument(bound_, argument.name, argument.type),
              "the parameter, " + bound_.texts.at(argument.name)};
    }
    if (argument.kind == PlainRole::width)
      return {{Kind::frame_width, 0, argument.type}, "the padded tile's width"};
    if (argument.kind == PlainRole::height)
      return {{Kind::frame_height, 0, argument.type}, "the padded tile's height"};
    return {{Kind::frame_cells, 0, argument.type}, "the padded tile's number of cells"};
  }

 private:
  BoundArgument cells(const Signature::Argument& argument) {
    const bool is_input = argument.kind == PlainRole::input;
    const std::string meaning = fmt::format(
        "{} {}, {}", is_input ? "input" : "output", ++(is_input ? inputs_ : outputs_),
        argument.is_image ? "an image of " + counted(planes_in(argument, bound_.channels), "band")
                          : fmt::format("a buffer of {}", opencl_name(argument.type)));
    if (Staged::is_needed(argument, bound_.channels)) return {{Kind::table, tables_++}, meaning};
    return {
        is_input ? Argument{Kind::read_plane, reads_++} : Argument{Kind::write_plane, writes_++},
        meaning};
  }

  [[nodiscard]] BoundArgument matrix(const Signature::Argument& argument) const {
    const auto table = std::ranges::find(bound_.tables, argument.name, &BoundKernel::Table::name);
    return {{Kind::table, static_cast<std::size_t>(table - bound_.tables.begin())},
            fmt::format("the matrix, {} x {} of {}", bound_.values.at(argument.name + "_width"),
                        bound_.values.at(argument.name + "_height"), opencl_name(argument.type))};
  }

  [[nodiscard]] BoundArgument local_array(const Signature::Argument& argument) const {
    const double elements = bound_.values.at(argument.name);
    if (elements < 1) fail(ErrorKind::usage, "{}: a local array needs an element", argument.name);
    // A vector of three takes the room of four.
    const std::size_t bytes = static_cast<std::size_t>(elements) * size_of(argument.type) *
                              std::bit_ceil(static_cast<std::size_t>(argument.vector_size));
    return {{Kind::local_memory, bytes},
            fmt::format("{} elements of local memory, {}", elements, format_bytes(bytes))};
  }

  const BoundKernel& bound_;
  std::size_t tables_;
  std::size_t inputs_ = 0;
  std::size_t outputs_ = 0;
  std::size_t reads_ = 0;
  std::size_t writes_ = 0;
};

struct ImageFunctions {
  std::set<std::string_view> names;
  std::set<std::size_t> declared_at;  ///< The offsets of their names where they are declared.
};

/// Finds the functions that take an image. Only a declaration has a type between its brackets.
ImageFunctions functions_with_images(Tokens code) {
  ImageFunctions functions;
  for (std::size_t i = 0; i + 1 < code.size(); ++i) {
    if (code[i] == "{") i = closing_bracket(code, i);
    if (i + 1 >= code.size() || !code[i].is_name() || code[i + 1] != "(") continue;
    if (mentions(code.subspan(i, closing_bracket(code, i + 1) - i), "image2d_t")) {
      functions.names.insert(code[i].text);
      functions.declared_at.insert(code[i].offset);
    }
  }
  return functions;
}

/// A plain kernel's source with every read_imagef turned to rp_read_imagef (see prelude/check.cl).
/// Each function that takes an image gains a last argument `rp_reach`. Line numbers do not change.
std::string with_checked_reads(const KernelFile& file) {
  const std::string& source = file.source.text();
  const Tokens tokens = file.source.tokens();
  if (mentions(tokens, "CLK_NORMALIZED_COORDS_TRUE")) {
    fail(ErrorKind::usage, "`--check` cannot follow the normalized coordinates of {}; leave it out",
         file.info.name);
  }
  ImageFunctions functions = functions_with_images(file.code);
  functions.names.insert("read_imagef");
  for (const Tokens line : directives_in(tokens)) {
    if (line.size() == 4 && line[1] == "define" && functions.names.contains(line[3].text))
      functions.names.insert(line[2].text);
  }

  std::multimap<std::size_t, std::string_view> insertions;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "read_imagef") insertions.emplace(tokens[i].offset, "rp_");
    if (tokens[i + 1] != "(" || !functions.names.contains(tokens[i].text)) continue;
    const std::size_t close = closing_bracket(tokens, i + 1);
    if (close == tokens.size()) continue;
    const bool declares = functions.declared_at.contains(tokens[i].offset);
    insertions.emplace(tokens[close].offset, declares ? ", global int* rp_reach" : ", rp_reach");
  }

  std::string result;
  std::size_t copied = 0;
  for (const auto& [offset, text] : insertions) {
    result.append(source, copied, offset - copied).append(text);
    copied = offset;
  }
  return result.append(source, copied);
}

/// A program of prelude/cells.cl, with the arguments that all of them have.
Program staging_program(const Staged& staged, const Target& target, const std::string& entry,
                        std::optional<Kind> planes) {
  const Signature::Argument& argument = staged.argument;
  const std::string_view type = opencl_name(argument.type);
  const std::string defines =
      argument.is_image ? fmt::format("#define RP_CHANNELS {}\n", staged.channels)
                        : fmt::format("#define RP_CELL {0}\n#define RP_CONVERT convert_{0}{1}\n",
                                      type, is_floating(argument.type) ? "" : "_sat_rte");
  Program program{planes_prelude(target) + defines + prelude("cells"), "", entry, {}};
  for (std::size_t i = 0; planes && i < planes_in(argument, staged.channels); ++i)
    program.arguments.push_back({*planes, i});
  program.arguments.insert(program.arguments.end(),
                           {{Kind::table}, {Kind::placement}, {Kind::frame_width}});
  if (argument.is_buffer()) {
    program.arguments.push_back({Kind::number, 0, argument.type,
                                 is_floating(argument.type) ? NAN : staged.nodata.value_or(0)});
  }
  return program;
}

}  // namespace

Program plain_program(const BoundKernel& bound, const Target& target) {
  const Signature& signature = *bound.file->plain;
  const Tokens tokens = bound.file->source.tokens();
  std::string text = prelude("common");
  // The frame's size is defined only if used, since the driver then recompiles for each tile size.
  if (signature.is_one_dimensional || mentions(tokens, "get_global_size") ||
      mentions(tokens, "get_num_groups")) {
    text += fmt::format("#define RP_FRAME_WIDTH {}\n#define RP_FRAME_HEIGHT {}\n",
                        target.frame.width, target.frame.height);
  }
  text += fmt::format("#define RP_ONE_DIMENSION {:d}\n#define RP_ROWS_FIRST {:d}\n{}",
                      signature.is_one_dimensional, signature.has_rows_first, prelude("plain"));

  std::vector<Argument> arguments;
  ArgumentBinder bind(bound);
  for (const Signature::Argument& argument : signature.arguments)
    arguments.push_back(bind(argument).argument);
  const bool checks_reads = target.reach_record && signature.has_images();
  if (checks_reads) {
    text += fmt::format("#define RP_SHARES_READS {:d}\n#define RP_INTERPOLATES {:d}\n{}",
                        bound.file->uses.local_memory, mentions(tokens, "CLK_FILTER_LINEAR"),
                        check_prelude(bound, target));
    arguments.push_back({.kind = Kind::reach_record});
  }
  if (bound.file->header) text += constants_in_scope(bound, "float", names_of(signature.arguments));
  // A CPU reads an image by a call, so there unrolling would only lengthen the compiling.
  const Unrolling unrolling =
      target.is_cpu && !signature.has_images() ? plan_unrolling(bound) : Unrolling{};
  text += checks_reads ? with_checked_reads(*bound.file)
                       : unrolled(bound.file->source.text(), unrolling);
  return {text, "", signature.entry, arguments, true};
}

std::vector<Binding> bindings_of(const BoundKernel& bound) {
  std::vector<Binding> bindings;
  ArgumentBinder bind(bound);
  for (const Signature::Argument& argument : bound.file->plain.value().arguments)
    bindings.push_back({bound.file->info.name, argument.name, bind(argument).meaning});
  return bindings;
}

Table Staged::table() const {
  return argument.is_image ? Table{4 * sizeof(float), Table::Shape::rgba_image}
                           : Table{size_of(argument.type), Table::Shape::per_cell};
}

Program Staged::fill(const Target& target) const {
  return staging_program(*this, target, "rp_fill", Kind::read_plane);
}

Program Staged::clear(const Target& target) const {
  return staging_program(*this, target, "rp_clear", std::nullopt);
}

Program Staged::drain(const Target& target, Halo border) const {
  Program program = staging_program(*this, target, "rp_drain", Kind::write_plane);
  const auto add = [&](std::int64_t number) {
    program.arguments.push_back({.kind = Kind::number, .value = static_cast<double>(number)});
  };
  if (argument.is_buffer()) add(nodata ? 1 : 0);
  add(border.x);
  add(border.y);
  return program;
}

}  // namespace rasterproc
