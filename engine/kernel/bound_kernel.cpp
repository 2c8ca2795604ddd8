#include "kernel/bound_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <tuple>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/arguments.hpp"
#include "kernel/ground_choice.hpp"
#include "kernel/measures.hpp"
#include "kernel/uses.hpp"

namespace rasterproc {
namespace {

constexpr std::int64_t most_table_entries = 1 << 26;

/// The formula's value, rounded up. Throws a usage error unless it is from 0 to `most`.
std::int64_t count_from(const Formula& formula, const BoundKernel& bound, std::string_view what,
                        std::int64_t most) {
  const double value = evaluate(formula, bound);
  if (!(value >= 0 && value <= static_cast<double>(most))) {
    fail(ErrorKind::usage, "{}: with these parameters {} is {}, and must be from 0 to {}",
         formula.place, what, value, most);
  }
  return static_cast<std::int64_t>(std::ceil(value));
}

Halo halo_from(const std::vector<Formula>& halo, const BoundKernel& bound) {
  return {count_from(halo[0], bound, "the halo", most_halo_cells),
          count_from(halo[1], bound, "the halo", most_halo_cells)};
}

Halo halo_of(const Step& step, const BoundKernel& bound) {
  const std::optional<Header>& header = bound.file->header;
  const std::string name = bound.file->title();
  if (header && step.halo) {
    fail(ErrorKind::usage, "`--halo` is for a kernel without a header; {} declares its own", name);
  }
  if (header) return halo_from(header->halo, bound);
  if (!step.halo) {
    fail(ErrorKind::usage,
         "{} has no header, so give `--halo N`: how many cells it reads away from the one that it "
         "computes, even if 0. Or begin it with '//! rasterproc 1' and a header",
         name);
  }
  if (std::min(step.halo->x, step.halo->y) < 0 ||
      std::max(step.halo->x, step.halo->y) > most_halo_cells) {
    fail(ErrorKind::usage, "`--halo` must be from 0 to {}", most_halo_cells);
  }
  using Role = Signature::Argument::Kind;
  const Signature& plain = bound.file->plain.value();
  if (step.halo->y > 0 && plain.is_one_dimensional && plain.all(Role::width).empty()) {
    fail(ErrorKind::usage,
         "{} has one dimension and no 'width', so it cannot find other rows; give `--halo 0`",
         name);
  }
  return *step.halo;
}

void evaluate_formulas(const Header& header, BoundKernel& bound) {
  for (const auto& [name, is_integer, formula] : header.lets) {
    bound.values[name] =
        is_integer ? std::floor(evaluate(formula, bound)) : evaluate(formula, bound);
  }
  for (const auto& [test, message] : header.requirements) {
    if (!(std::abs(evaluate(test, bound)) > 0))
      fail(ErrorKind::usage, "{}: {}", bound.file->info.name, message);
  }
  for (const auto& [input, test] : header.missing_ok_if)
    bound.is_missing_ok[input] = evaluate(test, bound) != 0;
  for (const auto& [output, test] : header.has_unit_if) {
    if (evaluate(test, bound) == 0) bound.declared[output].unit_of.reset();
  }
  for (const auto& [index, output, test] : header.other_outputs) {
    if (evaluate(test, bound) != 0) bound.declared[index] = output;
  }
  bound.knows_place = header.knows_place_if && evaluate(*header.knows_place_if, bound) != 0;
  bound.uses_ground =
      bound.uses_ground || bound.knows_place ||
      (header.measures_ground_if && evaluate(*header.measures_ground_if, bound) != 0);
  bound.takes_mode = header.takes_mode && evaluate(*header.takes_mode, bound) != 0;
  bound.resamples_by_nearest =
      bound.takes_mode ||
      (header.resamples_by_nearest && evaluate(*header.resamples_by_nearest, bound) != 0);
  if (header.private_bytes) {
    bound.declared_private_bytes = static_cast<std::uint64_t>(
        count_from(*header.private_bytes, bound, "the private memory", std::int64_t{1} << 40));
  }
}

void check_exclusions(const Header& header, const Step& step) {
  for (const auto& [name, excluded] : header.exclusions) {
    if (step.parameters.contains(name) && step.parameters.contains(excluded))
      fail(ErrorKind::usage, "{}: give '{}' or '{}', and not both", file_of(step.kernel)->title(),
           name, excluded);
  }
}

/// Until the graph knows the layers' dates, their times are their numbers.
void add_times(const Header& header, BoundKernel& bound) {
  for (const auto& [input, name] : header.times_of) {
    std::vector<double> numbers(static_cast<std::size_t>(bound.layers_of(input)));
    std::iota(numbers.begin(), numbers.end(), 0);
    bound.tables.push_back({name, "real", std::ssize(numbers), false, numbers});
  }
}

void size_levels(const Header& header, BoundKernel& bound) {
  constexpr std::int64_t most_levels = 24;
  constexpr std::int64_t most_level_halo = 4096;
  for (const auto& [input, count, halo] : header.levels) {
    const std::optional<std::size_t> operand = bound.place_of(input);
    BoundKernel::Levels levels{input, operand.value_or(0)};
    const std::int64_t last =
        operand ? count_from(count, bound, "the number of levels", most_levels) : 0;
    BoundKernel at_level;
    at_level.values = bound.values;
    for (std::int64_t level = 1; level <= last; ++level) {
      at_level.values["level"] = static_cast<double>(level);
      levels.halos.push_back({count_from(halo[0], at_level, "a level's halo", most_level_halo),
                              count_from(halo[1], at_level, "a level's halo", most_level_halo)});
    }
    bound.levels.push_back(levels);
    levels.are_peaks = true;
    if (header.peaks.contains(input)) bound.levels.push_back(std::move(levels));
  }
}

void size_tables(const Header& header, BoundKernel& bound) {
  const bool per_row =
      bound.ground.varies_by_row && bound.file->uses.cell_size && !bound.is_on_true_ground();
  for (const auto& [name, type, entries] : header.tables) {
    const std::int64_t count = count_from(entries, bound, "the table's size", most_table_entries);
    bound.tables.push_back({name, type, std::max<std::int64_t>(count, 1), per_row});
  }
}

void size_block(const Header::Block& block, const BoundKernel& bound, BoundKernel::Pass& pass) {
  constexpr std::int64_t longest_side = 1024;
  const auto words = [&](const std::optional<Formula>& formula, std::string_view what) {
    return formula ? count_from(*formula, bound, what, most_table_entries) : 0;
  };
  pass.block_side =
      std::max<std::int64_t>(1, count_from(block.side, bound, "the block's side", longest_side));
  pass.scratch_words = words(block.scratch_words, "the scratch memory");
  pass.shared_words = words(block.shared_words, "the shared memory");
}

/// Each pass uses up a part of the kernel's halo, and `pixel` has what is left.
void lay_out_passes(const Header& header, BoundKernel& bound) {
  Halo left = bound.halo;
  for (const Header::Pass& pass : header.passes) {
    BoundKernel::Pass& result = bound.passes.emplace_back(BoundKernel::Pass{pass.name});
    if (pass.condition && evaluate(*pass.condition, bound) == 0) continue;
    result.layers = pass.layers
                        ? static_cast<int>(count_from(*pass.layers, bound, "the number of layers",
                                                      Header::most_layers))
                        : 1;
    if (result.layers == 0) continue;
    if (pass.block) size_block(*pass.block, bound, result);
    const Halo own = halo_from(pass.halo, bound);
    result.margin = left = {left.x - own.x, left.y - own.y};
    if (left.x < 0 || left.y < 0) {
      fail(ErrorKind::kernel,
           "{}: the halos of the passes add up to more than the kernel's, {}, {}",
           pass.halo[0].place, bound.halo.x, bound.halo.y);
    }
  }
}

/// The first parameter that the formula depends on, other than bools and choices.
std::optional<std::string> first_numeric_parameter(const Formula& formula, const Header& header,
                                                   std::set<std::string>& seen) {
  for (const std::string& name : formula.expression.names()) {
    if (!seen.insert(name).second) continue;
    for (const Parameter& parameter : header.info.parameters) {
      const bool is_numeric =
          parameter.type != ParameterType::boolean && parameter.type != ParameterType::choice;
      const bool is_its_own =
          std::ranges::count(numbers_of(parameter), name) > 0 || name == parameter.name + "_x";
      if (is_numeric && is_its_own) return parameter.name;
    }
    const auto let = std::ranges::find(header.lets, name, &Header::Let::name);
    if (auto found = let == header.lets.end() ? std::nullopt
                                              : first_numeric_parameter(let->value, header, seen))
      return found;
  }
  return std::nullopt;
}

double fact(std::string_view name, Size raster, const BoundKernel& bound) {
  if (name == "cells_differ") return bound.ground.cells_differ() ? 1 : 0;
  if (name == "middle_latitude") return bound.ground.middle_latitude;
  if (name == "middle_longitude") return bound.ground.middle_longitude;
  if (name == "gives_features") return bound.file->info.gives_rows() ? 1 : 0;
  return static_cast<double>(name == "raster_width" ? raster.width : raster.height);
}

}  // namespace

double evaluate(const Formula& formula, const BoundKernel& bound) {
  return formula.expression.evaluate([&](const std::string& name) {
    const auto found = bound.values.find(name);
    // The header parser lets no other unbound name through than pi.
    return found != bound.values.end() ? found->second : std::numbers::pi;
  });
}

std::vector<std::string> remarks_that_apply(const std::vector<Header::Remark>& remarks,
                                            const BoundKernel& bound) {
  std::vector<std::string> messages;
  for (auto [test, message] : remarks) {
    if (!(std::abs(evaluate(test, bound)) > 0)) continue;
    for (const auto& [name, value] : bound.values)
      message = replaced(message, fmt::format("{{{}}}", name), fmt::format("{:g}", value));
    messages.push_back(message);
  }
  return messages;
}

std::vector<std::string> BoundKernel::operand_names() const {
  std::vector<std::string> names = names_of(file->header->info.inputs);
  names.insert(names.end(), raster_parameters.begin(), raster_parameters.end());
  for (const Use& use : uses) names.insert(names.end(), use.outputs.begin(), use.outputs.end());
  return names;
}

std::optional<std::size_t> BoundKernel::place_of(const std::string& name) const {
  const std::vector<std::string> names = operand_names();
  const auto found = std::ranges::find(names, aliases.contains(name) ? aliases.at(name) : name);
  return found != names.end() ? std::optional<std::size_t>(found - names.begin()) : std::nullopt;
}

std::int64_t BoundKernel::layers_of(std::size_t input) const {
  const std::vector<KernelInput>& inputs = file->info.inputs;
  if (input >= inputs.size() || !inputs[input].is_stack) return 0;
  return static_cast<std::int64_t>(values.at(layers_name(inputs[input])));
}

bool BoundKernel::has_uneven_length() const {
  return file->header && file->header->takes_any_grid &&
         std::ranges::any_of(file->info.parameters, [this](const Parameter& parameter) {
           return parameter.type == ParameterType::distance &&
                  values.at(parameter.name + "_varies") != 0;
         });
}

std::vector<BoundKernel::Table> BoundKernel::tables_with(std::span<const double> measured) const {
  if (measured.empty()) return tables;
  std::vector<Table> result = tables;
  const auto values_of = [&](const std::string& table) -> std::vector<double>& {
    return std::ranges::find(result, table, &Table::name)->values;
  };
  if (measures.size() > 2 * measured_intervals.size())
    values_of(table_of_measures).assign(measured.begin(), measured.end());
  for (std::size_t i = 0; i < measured_intervals.size(); ++i) {
    Interval ends{measures[2 * i].given.value_or(measured[2 * i]),
                  measures[2 * i + 1].given.value_or(measured[2 * i + 1])};
    if (std::isnan(ends.low) || std::isnan(ends.high)) ends = {};
    values_of(measured_intervals[i]) = {ends.low, ends.high};
    for (const auto& [ramp, interval] : file->header->spans) {
      if (interval == measured_intervals[i]) values_of(ramp) = ramps.at(ramp).matrix(ends).values;
    }
  }
  return result;
}

bool BoundKernel::computes_as(const BoundKernel& other) const {
  const auto entry = [](const KernelFile& of) { return of.plain ? of.plain->entry : ""; };
  const auto choices = [](const BoundKernel& of) {
    return std::tie(of.arguments, of.outputs, of.channels, of.halo, of.edge, of.has_own_edge);
  };
  return choices(*this) == choices(other) && entry(*file) == entry(*other.file) &&
         file->source.text() == other.file->source.text();
}

Halo BoundKernel::held(Halo reach) const {
  const auto along = [](const std::optional<Fold>& fold, std::int64_t cells) {
    return fold ? std::min(cells, fold->length + fold->ring) : cells;
  };
  return {along(folds[0], reach.x), along(folds[1], reach.y)};
}

std::string BoundKernel::reach_parameter() const {
  if (!file->header) return "`--halo`";
  std::set<std::string> seen;
  for (const Formula& formula : file->header->halo) {
    if (const auto name = first_numeric_parameter(formula, *file->header, seen))
      return fmt::format("the parameter '{}'", *name);
  }
  return "the kernel's halo";
}

std::size_t bind_all(const Step& step, const Surroundings& surroundings,
                     std::vector<BoundKernel>& kernels) {
  BoundKernel bound;
  bound.file = file_of(step.kernel);
  const Surroundings own = on_its_ground(*bound.file, surroundings);
  bound.ground = own.ground;
  bound.raster_parameters = surroundings.raster_parameters;
  bound.declared = bound.file->info.outputs;
  bound.uses_ground = bound.file->uses.ground;
  for (const KernelInput& input : bound.file->info.inputs) {
    const std::size_t place = bound.is_missing_ok.size();
    const std::size_t layers = place < surroundings.layers.size() ? surroundings.layers[place] : 1;
    if (input.is_stack) bound.values[layers_name(input)] = static_cast<double>(layers);
    bound.is_missing_ok.push_back(input.missing_ok);
  }
  bind_parameters(step.parameters, own, bound);
  const std::optional<Header>& header = bound.file->header;
  if (header) {
    for (const std::string& name : header->facts)
      bound.values[name] = fact(name, surroundings.raster, bound);
    check_exclusions(*header, step);
    evaluate_formulas(*header, bound);
    add_times(*header, bound);
  }
  choose_north(surroundings.true_ground, bound);
  check_ground(bound);
  if (bound.is_operation() &&
      surroundings.raster.area() > std::numeric_limits<std::uint32_t>::max()) {
    for (KernelOutput& output : bound.declared)
      output.type = output.type == PixelType::uint32 ? PixelType::uint64 : output.type;
  }
  bound.channels = channels_of(step);
  if (!bound.declared.empty()) bound.outputs = output_planes(step);
  for (std::size_t i = 0; bound.is_operation() && i < bound.declared.size(); ++i)
    bound.values["gives_" + bound.declared[i].name] =
        std::ranges::count(bound.outputs, i) > 0 ? 1 : 0;
  bound.halo = halo_of(step, bound);
  bound.edge = step.edge.value_or(bound.file->info.edge);
  bound.has_own_edge = step.edge.has_value();
  if (header) {
    size_tables(*header, bound);
    lay_out_passes(*header, bound);
    bind_uses(step, surroundings, bound, kernels);
    size_levels(*header, bound);
    bind_measures(step, surroundings, bound, kernels);
  }
  kernels.push_back(std::move(bound));
  return kernels.size() - 1;
}

void fold_halo(BoundKernel& kernel, Size raster) {
  // A layer that depends on its position need not repeat.
  if (kernel.file->plain || (kernel.file->uses.position && !kernel.passes.empty())) return;
  const auto along = [&](std::int64_t Halo::*axis, std::int64_t length, std::int64_t period) {
    if (period == 0 && kernel.edge == Edge::mirror) period = 2 * (length - 1);
    // A layer is constant once it is further out than the passes up to it reach.
    std::int64_t settled = period > 0 ? length : 0;
    for (const BoundKernel::Pass& pass : kernel.passes) {
      if (period == 0 && pass.margin.*axis > settled)
        settled = std::max(settled, kernel.halo.*axis - pass.margin.*axis);
    }
    const BoundKernel::Fold fold{length, settled + most_lanes, period};
    return kernel.halo.*axis > 2 * (length + fold.ring) ? std::optional(fold) : std::nullopt;
  };
  kernel.folds = {along(&Halo::x, raster.width, kernel.period), along(&Halo::y, raster.height, 0)};
}

}  // namespace rasterproc
