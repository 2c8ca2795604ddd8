#include "resume/frozen_built_ins.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>

#include "core/bytes.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/publish/journal.hpp"

namespace rasterproc {
namespace {

/// The CRC-32 and the length of a text that 0.1.0 had built in.
struct FrozenText {
  std::string_view name;
  std::uint32_t checksum;
  std::size_t bytes;
  std::ptrdiff_t line = 1;       ///< For a piece of a header, where it began,
  std::string_view directive{};  ///< and a directive that cuts a header there.
};

/// Each kernel with its headers written out in it.
constexpr auto kernels_0_1_0 = std::to_array<FrozenText>({
    {"aspect", 0xbcc27775, 4337},
    {"convolve", 0xc17fd049, 773},
    {"curvature", 0xd8cd21af, 4830},
    {"focal", 0x47ba7da5, 11414},
    {"gaussian", 0xfb625dbf, 2794},
    {"geomorphons", 0x0a627e7e, 6206},
    {"hillshade", 0x791f0b53, 6030},
    {"local_dominance", 0x0970ccb1, 3077},
    {"local_relief", 0xdbe975e2, 6347},
    {"roughness", 0xf986d7d9, 3164},
    {"slope", 0x63fa1fc2, 4044},
    {"svf", 0x1cefedf0, 5583},
    {"tpi", 0xe33cad2d, 2907},
    {"tri", 0xee903acc, 3225},
});

constexpr auto pieces_0_1_0 = std::to_array<FrozenText>({
    {"gradient.h", 0xf3c95f5a, 161},
    {"gradient.h", 0xad87ec59, 926, 5, "#include \"terrain.h\""},
    {"horizons.h", 0x927a5c91, 350},
    {"horizons.h", 0x820446a6, 2098, 10, "#include \"rays.h\""},
    {"ranks.h", 0x9bb04724, 424},
    {"ranks.h", 0xad8c857b, 3306, 12, "#include \"reals.h\""},
    {"rays.h", 0xbbddfc4d, 45},
    {"rays.h", 0xbe6aac7f, 158, 3, "#include \"reals.h\""},
    {"rays.h", 0xf729bfbc, 51, 9, "#else"},
    {"rays.h", 0x40ccaab3, 474, 12, "#else"},
    {"reals.h", 0x388e1524, 656, 1, "#pragma once"},
    {"summaries.h", 0xbe033cc6, 993},
    {"summaries.h", 0x19d9a622, 3873, 18, "#include \"reals.h\""},
    {"terrain.h", 0x48fb6a95, 2434},
});

/// A row of frozen_built_ins.txt, as each item's first word and the rest.
using FrozenRow = std::vector<std::pair<std::string, std::string>>;

FrozenRow frozen_row(std::string_view release, const std::string& name) {
  FrozenRow row;
  for (const std::string_view line : split_lines(frozen_files()[0].text)) {
    if (line == "0.1.0" && release != line) break;
    if (!line.starts_with(name + ": ")) continue;
    row.clear();
    for (const std::string& each : split(line.substr(name.size() + 1), ';')) {
      const std::string_view item = trimmed(each);
      const std::string_view word = item.substr(0, item.find(' '));
      row.emplace_back(word, trimmed(item.substr(word.size())));
    }
  }
  return row;
}

/// A text that includes what the built-in file did, and for 0.1.0 is cut into the same pieces.
std::string stand_in_for(std::string_view release, const std::string& name) {
  std::string text;
  if (release == "0.1.0" && name.ends_with(".h")) {
    for (const FrozenText& piece : pieces_0_1_0) {
      if (piece.name != name) continue;
      text.append(static_cast<std::size_t>(piece.line - 1 - std::ranges::count(text, '\n')), '\n');
      text += piece.directive;
    }
    return text;
  }
  for (const auto& [word, rest] : frozen_row(release, name)) {
    if (word == "once") text += "#pragma once\n";
    if (word != "include") continue;
    for (const std::string& header : split(rest, ' '))
      text += fmt::format("#include \"{}\"\n", header);
  }
  return text;
}

/// The kernel's source, with stand-ins for all that was built in.
SourceText source_in(std::string_view release, const KernelFile& file) {
  std::deque<std::string> texts;
  std::vector<EmbeddedFile> headers;
  for (const EmbeddedFile& header : built_in_headers())
    headers.push_back(
        {header.name, texts.emplace_back(stand_in_for(release, fmt::format("{}.h", header.name)))});
  const SourceText::File& own = file.source.files()[0];
  return {file.is_built_in() ? stand_in_for(release, own.name) : own.text, own.name,
          own.is_on_disk ? std::optional(Location(own.name).parent_path()) : std::nullopt, headers};
}

bool is_built_in_header(const SourceText& source, const SourceText::File& file) {
  return !file.is_on_disk && &file != source.files().data();
}

std::uint32_t continued(std::uint32_t so_far, std::string_view text) {
  return checksum(std::as_bytes(std::span(text)), so_far);
}

/// A CRC is linear, so a text's length and its own CRC say what it adds to the sum.
std::uint32_t continued(std::uint32_t so_far, const FrozenText& text) {
  const Buffer zeros(text.bytes);
  return checksum(zeros, so_far) ^ checksum(zeros) ^ text.checksum;
}

/// An expression's source, without the casts by which it compares constants: see Calculation.
std::string without_casts(const KernelFile& expression) {
  std::string source = expression.source.text();
  for (const KernelInput& input : expression.info.inputs)
    source = replaced(source, fmt::format("(rp_type_{})", input.name), "");
  return source;
}

/// The numbers that a kernel's header named, its halo, and how many tables its setup filled.
class FrozenHeader {
 public:
  FrozenHeader(std::string_view release, const BoundKernel& kernel) : kernel_(kernel) {
    const KernelFile& file = *kernel.file;
    if (!file.is_built_in()) take_users_part();
    const SourceText source = source_in(release, file);
    for (const SourceText::File& each : source.files()) {
      if (!file.is_built_in() && !is_built_in_header(source, each)) continue;
      for (const auto& [word, rest] : frozen_row(release, each.name)) take_item(word, rest);
    }
    for (const auto& [name, formula] : formulas_) value_of(name);
  }

  [[nodiscard]] Halo halo() {
    if (!kernel_.file->is_built_in()) return kernel_.halo;
    const std::vector<std::string> sides = split(halo_.value_or("0"), ',');
    return {std::lround(std::ceil(evaluate(sides.front()))),
            std::lround(std::ceil(evaluate(sides.back())))};
  }

  std::map<std::string, double> numbers;
  std::int64_t tables = 0;

 private:
  void take_users_part() {
    const KernelFile& file = *kernel_.file;
    numbers = kernel_.values;
    if (!file.header) return;
    const auto is_built_in = [&](const Formula& formula) {
      return std::ranges::any_of(file.source.files(), [&](const SourceText::File& each) {
        return is_built_in_header(file.source, each) && formula.place.starts_with(each.name + ":");
      });
    };
    for (const Header::Let& let : file.header->lets) {
      if (is_built_in(let.value)) numbers.erase(let.name);
    }
    tables = std::ranges::count_if(file.header->tables, std::not_fn(is_built_in),
                                   &Header::Table::entries);
  }

  void take_item(const std::string& word, const std::string& rest) {
    if (rest.starts_with("= ")) formulas_.emplace(word, rest.substr(2));
    if (word == "halo" && !halo_) halo_ = rest;
    if (word == "tables") tables += parse_integer(rest);
    if (word != "numbers") return;
    for (const std::string& name : split(rest, ' ')) {
      if (kernel_.values.contains(name)) numbers.emplace(name, kernel_.values.at(name));
    }
  }

  double evaluate(const std::string& formula) {
    return Expression(tokenize(formula)).evaluate([this](const std::string& name) {
      return value_of(name);
    });
  }

  double value_of(const std::string& name) {
    if (!numbers.contains(name) && formulas_.contains(name))
      numbers[name] = evaluate(formulas_[name]);
    return numbers.contains(name) ? numbers[name] : NAN;
  }

  const BoundKernel& kernel_;
  std::map<std::string, std::string> formulas_;
  std::optional<std::string> halo_;
};

}  // namespace

std::uint32_t code_in_0_1_0(const KernelFile& file, std::uint32_t so_far) {
  const auto frozen = std::ranges::find(kernels_0_1_0, file.info.name, &FrozenText::name);
  if (file.is_built_in() && frozen != kernels_0_1_0.end()) return continued(so_far, *frozen);
  if (file.is_expression()) return continued(so_far, replaced(without_casts(file), "rp_zero", "0"));
  const SourceText source = source_in("0.1.0", file);
  std::string_view text = source.text();
  std::size_t done = 0;
  for (const SourceText::Piece& piece : source.pieces()) {
    const SourceText::File& from = source.files()[piece.file];
    const auto stood_for =
        std::ranges::find(pieces_0_1_0, std::pair(std::string_view(from.name), piece.line),
                          [](const FrozenText& each) { return std::pair(each.name, each.line); });
    if (!is_built_in_header(source, from) || stood_for == pieces_0_1_0.end()) continue;
    so_far = continued(continued(so_far, text.substr(done, piece.offset - done)), *stood_for);
    done = piece.offset + piece.bytes;
  }
  return continued(continued(so_far, text.substr(done)), file.plain ? file.plain->entry : "");
}

std::string code_in_0_2_0(const KernelFile& file) {
  if (file.is_built_in()) return file.info.name + "\n";
  std::string code = file.plain ? file.plain->entry : "";
  const SourceText source = source_in("0.2.0", file);
  for (const SourceText::File& each : source.files())
    code += is_built_in_header(source, each) ? each.name : each.text;
  return code;
}

std::string parameters_in(std::string_view release, const BoundKernel& kernel,
                          std::span<const double> measured) {
  FrozenHeader header(release, kernel);
  const Halo halo = header.halo();
  std::string text = fmt::format("{} {} {} {}\n", halo.x, halo.y, to_string(kernel.edge),
                                 fmt::join(kernel.outputs, " "));
  for (const auto& [name, value] : header.numbers) text += fmt::format("{}={}\n", name, value);
  for (const BoundKernel::Table& table : kernel.tables_with(measured)) {
    const bool is_parameter =
        std::ranges::count(kernel.file->info.parameters, table.name, &Parameter::name) > 0;
    const bool is_newer =
        !header.numbers.contains(table.name + "_width") && !kernel.arguments.contains(table.name);
    if (is_parameter && !is_newer && !table.values.empty())
      text += fmt::format("{}\n", fmt::join(table.values, " "));
  }
  text.append(static_cast<std::size_t>(header.tables), '\n');
  // A parameter that the release lacked makes it another job, unless it is left at its default.
  // Two must have the values that are no longer their defaults, as is_corrected_since_0_2_0 checks.
  for (const auto& [name, value] : kernel.arguments) {
    if (kernel.file->is_built_in() && (name == "conditioning" || name == "routing")) continue;
    if (!header.numbers.contains(name) && !header.numbers.contains(name + "_width")) text += name;
  }
  return text;
}

bool compares_constants(const KernelFile& expression) {
  return without_casts(expression) != expression.source.text();
}

}  // namespace rasterproc
