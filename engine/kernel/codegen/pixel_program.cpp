#include <algorithm>

#include "core/rect.hpp"
#include "core/text.hpp"
#include "kernel/codegen/preludes.hpp"
#include "kernel/loops.hpp"

namespace rasterproc {
namespace {

using Kind = Argument::Kind;

bool mentions_type(Tokens tokens, std::string_view scalar) {
  return std::ranges::any_of(tokens, [scalar](const Token& token) {
    return token.text.starts_with(scalar) &&
           std::ranges::all_of(token.text.substr(scalar.size()), is_digit);
  });
}

/// The source with 0.5f turned to 0.5, and every column where it was.
std::string with_double_literals(std::string source, Tokens tokens) {
  for (const Token& token : tokens) {
    const std::string text = lower_case(token.text);
    const bool is_hex_integer = text.starts_with("0x") && text.find('p') == std::string::npos;
    if (token.kind == Token::Kind::number && text.ends_with('f') && !is_hex_integer) {
      source[token.offset + text.size() - 1] = ' ';
    }
  }
  return source;
}

/// Defines a macro that applies its argument to each of `members`: a list for prelude/pixel.cl.
std::string list(std::string_view name, const std::vector<std::string>& members) {
  std::string text = fmt::format("#undef {0}\n#define {0}(EACH)", name);
  for (const std::string& member : members) text += fmt::format(" EACH({})", member);
  return text + "\n";
}

std::string define(std::string_view name, const auto& value) {
  return fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
}

std::string int2(Halo halo) { return fmt::format("((int2)({}, {}))", halo.x, halo.y); }

std::vector<std::string> numbered(std::string_view prefix, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(fmt::format("{}{}", prefix, names.size()));
  return names;
}

/// The scratch memory of one work-group, which begins on a cache line.
std::uint64_t scratch_words(const BoundKernel::Pass& pass) {
  return static_cast<std::uint64_t>(round_up(pass.scratch_words, 32));
}

/// An entry point of the program, which calls one of the user's functions for each cell.
struct Entry {
  std::string function;
  std::string returned;              ///< The field of the results that the function returns.
  std::vector<std::string> written;  ///< The fields that have a plane.
  std::size_t ready_planes;          ///< How many planes hold values when this entry runs.
  BoundKernel::Pass pass{};
};

/// Generates the programs of a kernel in the pixel form.
class Generator {
 public:
  Generator(const BoundKernel& bound, const Target& target)
      : bound_(bound), file_(*bound.file), target_(target), operands_(bound.operand_names()) {
    for (const Parameter& parameter : file_.info.parameters) {
      if (is_passed_at_run_time(parameter.type)) floats_.push_back(parameter.name);
    }
    for (const Header::Let& let : file_.header->lets) {
      if (!let.is_integer) floats_.push_back(let.name);
    }
    for (const BoundKernel::Table& table : bound.tables)
      tables_.push_back(
          fmt::format("{}, {}, {}", table.type, table.name, table.per_row ? table.entries : 0));
    for (const KernelInput& input : file_.info.inputs) {
      if (input.is_stack) tables_.push_back(fmt::format("real, rp_stack_{}, 0", input.name));
    }
    for (const BoundKernel::Levels& levels : bound.levels) {
      if (!levels.halos.empty()) tables_.push_back(fmt::format("real, {}, 0", levels.table()));
    }
    if (bound.takes_places()) tables_.emplace_back("real, rp_places_table, 0");
    std::size_t planes = operands_.size();
    for (const BoundKernel::Pass& pass : bound.passes) {
      const auto layers = static_cast<std::size_t>(pass.layers);
      if (layers == 0) continue;
      entries_.push_back(
          {"make_" + pass.name, "rp_layer_0", numbered("rp_layer_", layers), planes, pass});
      planes += layers;
    }
    entries_.push_back({"pixel", field_of(0), {}, planes});
    for (const std::size_t output : bound.outputs)
      entries_.back().written.push_back(field_of(output));
  }

  [[nodiscard]] Programs programs() const {
    // All passes are in one program, since even one that is cached takes time to build.
    const Program common{source(), options(), "", {}};
    Programs programs;
    for (const Entry& entry : entries_) {
      Program& program = programs.passes.emplace_back(common);
      program.entry = "rp_" + entry.function;
      program.arguments = arguments_of(entry);
      program.block_side = entry.pass.block_side;
      program.scratch_bytes = sizeof(std::uint32_t) * scratch_words(entry.pass);
      if (target_.item_per_row && program.block_side == 0)
        program.row_step = file_.is_vectorised(entry.function) ? lanes() : 1;
    }
    if (has_setup())
      programs.setup = {common.source, common.options, "rp_setup", shared_arguments()};
    return programs;
  }

 private:
  [[nodiscard]] bool is_double() const { return target_.precision == Precision::float64; }
  [[nodiscard]] bool has_setup() const { return !file_.header->tables.empty(); }
  [[nodiscard]] std::size_t planes() const { return entries_.back().ready_planes; }
  [[nodiscard]] std::string field_of(std::size_t output) const {
    return "rp_output_" + file_.info.outputs[output].name;
  }

  [[nodiscard]] std::string inline_maths() const {
    std::string text = prelude("maths") + define("RP_REAL", "real") + prelude("inverses");
    if (file_.uses.vectors && lanes() > 1) text += define("RP_REAL", "reals") + prelude("inverses");
    return is_double() ? text : text + prelude("widened");
  }

  /// Whether a work-item loops over a row of a buffer, unchecked.
  [[nodiscard]] bool loops_over_rows() const {
    return target_.item_per_row && target_.storage == Storage::buffer && !target_.reach_record;
  }
  /// How many cells a `reals` holds. They must be all alike on the ground.
  [[nodiscard]] int lanes() const {
    return loops_over_rows() && !bound_.is_on_true_ground() ? most_lanes : 1;
  }

  [[nodiscard]] std::vector<Argument> shared_arguments() const {
    std::vector<Argument> arguments;
    for (const std::string& name : floats_) {
      arguments.push_back(
          number_argument(bound_, name, is_double() ? PixelType::float64 : PixelType::float32));
    }
    for (std::size_t i = 0; i < tables_.size(); ++i) arguments.push_back({Kind::table, i});
    arguments.push_back({Kind::cell_sizes});
    return arguments;
  }

  [[nodiscard]] std::vector<Argument> arguments_of(const Entry& entry) const {
    std::vector<Argument> arguments = shared_arguments();
    for (std::size_t i = 0; i < planes(); ++i) arguments.push_back({Kind::read_plane, i});
    for (std::size_t i = 0; i < entry.written.size(); ++i)
      arguments.push_back({Kind::write_plane, i});
    arguments.insert(arguments.end(), {{Kind::placement}, {Kind::frame_width}});
    if (entry.pass.block_side > 0) arguments.push_back({Kind::scratch});
    if (target_.reach_record) arguments.push_back({Kind::reach_record});
    return arguments;
  }

  // OpenCL finds fmax(a float, a double) ambiguous. To let one source serve both precisions, every
  // literal is a real however it is spelt, unless the file itself names the other type.
  [[nodiscard]] bool has_real_literals() const {
    return !mentions_type(file_.live, is_double() ? "float" : "double");
  }

  [[nodiscard]] std::string options() const {
    return !is_double() && has_real_literals() ? "-cl-single-precision-constant" : "";
  }

  [[nodiscard]] std::string source() const {
    const SourceText& own = file_.source;
    std::string text = planes_prelude(target_) + lists();
    if (target_.reach_record) text += check_prelude(bound_, target_);
    text += define("RP_PERIOD", bound_.period) +
            define("RP_TRUE_GROUND", bound_.is_on_true_ground() ? 1 : 0) +
            define("RP_TRUE_NORTH", bound_.ground.has_true_north ? 1 : 0) +
            define("RP_SIZE_FACTOR", "(real)" + real_literal(bound_.ground.size_factor)) +
            prelude("pixel");
    if (bound_.folds[0] || bound_.folds[1]) text += prelude("fold");
    text += input_types();
    if (file_.uses.vectors) text += define("RP_LANES", lanes()) + prelude("wide");
    if (file_.takes_stack()) text += prelude("stack");
    if (file_.info.is_picture) text += prelude("picture");
    text += ground_preludes();
    if (has_setup()) text += prelude("setup");
    if (std::ranges::any_of(file_.header->passes,
                            [](const Header::Pass& pass) { return pass.block.has_value(); }))
      text += define("RP_WORKS_ALONE", target_.is_cpu ? 1 : 0) + prelude("block");
    for (const Entry& entry : entries_) text += entry_text(entry);
    if (target_.is_cpu) text += inline_maths();
    // This comes after the maths, which it uses.
    if (file_.header->knows_place_if)
      text += define("RP_KNOWS_PLACE", bound_.knows_place ? 1 : 0) + prelude("place_names");
    text += constants_in_scope(bound_, "real", floats_) + accessors();
    const std::string code = is_double() && has_real_literals()
                                 ? with_double_literals(own.text(), own.tokens())
                                 : own.text();
    return text + (target_.is_cpu && !target_.reach_record ? unrolled(code, plan_unrolling(bound_))
                                                           : code);
  }

  [[nodiscard]] std::string ground_preludes() const {
    const Header& header = *file_.header;
    std::string text;
    if (bound_.takes_places()) text += prelude("place");
    if (header.takes_any_grid)
      text += define("RP_UNIT_METRES",
                     real_literal(bound_.has_uneven_length() ? bound_.ground.unit_metres : 1)) +
              prelude("lengths");
    if (!header.levels.empty()) text += prelude("levels");
    if (!header.peaks.empty())
      text +=
          "#define peak(input, level, dx, dy) rp_peak_##input(level, dx, dy)\n"
          "#define peak_top(input, level, dx, dy) rp_peak_top_##input(level, dx, dy)\n";
    for (const BoundKernel::Levels& levels : bound_.levels) {
      const std::string read =
          fmt::format("rp_coarse({}, rp_here, raster_size, rp_level, rp_dx, rp_dy, {})",
                      levels.table(), levels.are_peaks);
      text +=
          fmt::format("#define rp_{}_{}(rp_level, rp_dx, rp_dy) {}\n",
                      levels.are_peaks ? "peak" : "coarse", levels.input,
                      levels.halos.empty() ? "(RP_READ(0, 0, 0, rp_here.rp_margin) * NAN)" : read);
      const std::string top = fmt::format(
          "rp_top({}, rp_here.rp_column, rp_here.rp_row, rp_level, rp_dx, rp_dy)", levels.table());
      text += fmt::format("#define rp_{}_top_{}(rp_level, rp_dx, rp_dy) {}\n",
                          levels.are_peaks ? "peak" : "coarse", levels.input,
                          levels.halos.empty() ? "((real)-INFINITY)" : top);
    }
    return text;
  }

  [[nodiscard]] std::string input_types() const {
    std::string text = file_.uses.input_types ? "#define type_of(input) rp_type_##input\n" : "";
    auto name = operands_.begin();
    for (const auto& [is_float32, is_truth] : target_.input_types) {
      text += fmt::format("typedef {1} rp_type_{0};\nenum {{ rp_is_truth_{0} = {2:d} }};\n",
                          *name++, is_float32 ? "float" : "real", is_truth);
    }
    return text;
  }

  [[nodiscard]] std::string lists() const {
    std::vector<std::string> fields =
        numbered("rp_layer_", bound_.passes.empty() ? 0 : Header::most_layers);
    for (std::size_t i = 0; i < file_.info.outputs.size(); ++i) fields.push_back(field_of(i));

    return list("RP_PLANES", numbered("", planes())) + list("RP_FIELDS", fields) +
           list("RP_FLOATS", floats_) + list("RP_TABLES", tables_);
  }

  [[nodiscard]] std::string entry_text(const Entry& entry) const {
    const bool is_last = &entry == &entries_.back();
    std::vector<std::string> needed;
    for (std::size_t i = 0; is_last && i < operands_.size(); ++i) {
      if (bound_.needs(i)) needed.push_back(std::to_string(i));
    }
    const std::string common =
        define("RP_ENTRY", "rp_" + entry.function) + define("RP_FUNCTION", entry.function) +
        define("RP_READY", entry.ready_planes) + define("RP_MARGIN", int2(entry.pass.margin));
    if (entry.pass.block_side > 0) {
      return common + define("RP_SIDE", entry.pass.block_side) +
             define("RP_SCRATCH_WORDS", scratch_words(entry.pass)) +
             define("RP_SHARED_WORDS", std::max<std::int64_t>(entry.pass.shared_words, 1)) +
             prelude("block_entry");
    }
    const bool is_short = !file_.is_vectorised(entry.function) && loops_over_rows() &&
                          std::max(bound_.halo.x, bound_.halo.y) <= 1;
    return common + define("RP_RETURNED", entry.returned) +
           define("RP_IS_SHORT", is_short ? 1 : 0) +
           define("RP_IS_WIDE", file_.is_vectorised(entry.function) ? 1 : 0) +
           define("RP_IS_LAST", is_last ? 1 : 0) + list("RP_NEEDED", needed) +
           list("RP_WRITTEN", entry.written) + prelude("entry");
  }

  /// The offsets of a read, as a macro of `rp_dx` and `rp_dy` passes them on.
  [[nodiscard]] std::string offsets() const {
    const auto along = [](const std::optional<BoundKernel::Fold>& fold, std::string_view from,
                          std::string_view offset) {
      if (!fold) return std::string(offset);
      return fmt::format("rp_folded(rp_here.{}, (int)({}), {}, {}, {})", from, offset, -fold->ring,
                         fold->length + fold->ring - most_lanes, fold->period);
    };
    return along(bound_.folds[0], "rp_column", "rp_dx") + ", " +
           along(bound_.folds[1], "rp_row", "rp_dy");
  }

  /// Defines a macro such as `dem(dx, dy)` for each input, and for each layer of each pass.
  [[nodiscard]] std::string accessors() const {
    const auto accessor = [](const std::string& name, const std::string& value) {
      return fmt::format("#undef {0}\n#define {0}(rp_dx, rp_dy) {1}\n", name, value);
    };
    std::string text;
    std::size_t plane = 0;
    // The outputs of a kernel that is not used with these arguments are missing.
    const std::string nothing = "(RP_READ(0, 0, 0, rp_here.rp_margin) * NAN)";
    for (const Header::Use& use : file_.header->uses) {
      for (const std::string& name : use.outputs) text += accessor(name, nothing);
    }
    for (const Header::Alias& alias : file_.header->aliases) text += accessor(alias.name, nothing);
    for (const auto& [name, other] : bound_.aliases)
      text += accessor(name, other + "(rp_dx, rp_dy)");
    for (std::size_t i = 2 * bound_.measured_intervals.size(); i < bound_.measures.size(); ++i)
      text += define(bound_.measures[i].name, fmt::format("({}[{}])", table_of_measures, i));
    for (; plane < operands_.size(); ++plane) {
      const std::string& name = operands_[plane];
      const std::string rest = offsets() + ", " + int2(bound_.halo);
      const std::int64_t layers = bound_.layers_of(plane);
      text += layers == 0 ? accessor(name, fmt::format("RP_READ({}, {})", plane, rest))
                          : fmt::format(
                                "#undef {0}\n#define {0}(rp_layer, rp_dx, rp_dy) "
                                "RP_READ_STACK(rp_stack_{0}, {1}, rp_layer, {2})\n",
                                name, layers, rest);
    }
    for (const BoundKernel::Pass& pass : bound_.passes) {
      const std::string& name = pass.name;
      for (int layer = 0; layer < Header::most_layers; ++layer) {
        text += accessor(fmt::format("rp_{}_layer_{}", name, layer),
                         layer < pass.layers ? fmt::format("RP_READ_LAYER({}, {}, {})", plane++,
                                                           offsets(), int2(pass.margin))
                                             : "RP_NOTHING");
      }
      text += accessor(name, fmt::format("rp_{}_layer_0(rp_dx, rp_dy)", name));
    }
    return bound_.passes.empty() ? text : text + prelude("layers");
  }

  const BoundKernel& bound_;
  const KernelFile& file_;
  const Target& target_;
  std::vector<std::string> floats_;    ///< The numbers that are passed at run time.
  std::vector<std::string> operands_;  ///< The names of the inputs, and of used kernels' outputs.
  std::vector<std::string> tables_;    ///< The members of the list RP_TABLES.
  std::vector<Entry> entries_;
};

}  // namespace

Programs pixel_programs(const BoundKernel& bound, const Target& target) {
  return Generator(bound, target).programs();
}

}  // namespace rasterproc
