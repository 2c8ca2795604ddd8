#include "kernel/bound_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/header/matrix.hpp"

namespace rasterproc {
namespace {

constexpr std::int64_t most_table_entries = 1 << 26;

void bind_parameter(const Parameter& parameter, const CellsFromMetres& cells, BoundKernel& bound) {
  const std::string& text = bound.texts.at(parameter.name);
  if (parameter.type == ParameterType::matrix) {
    Matrix matrix = read_matrix(text);
    bound.values[numbers_of(parameter)[0]] = static_cast<double>(matrix.size.width);
    bound.values[numbers_of(parameter)[1]] = static_cast<double>(matrix.size.height);
    bound.tables.push_back(
        {parameter.name, "real", matrix.size.area(), false, std::move(matrix.values)});
    return;
  }
  bound.values[parameter.name] = read_value(parameter, text, cells);
  for (const auto& [name, value] : choice_constants(parameter))
    bound.values.try_emplace(name, value);
}

void bind_parameters(const Step& step, const CellsFromMetres& cells, BoundKernel& bound) {
  const KernelInfo& info = step.kernel.info();
  for (const auto& [name, value] : step.parameters) {
    if (std::ranges::count(info.parameters, name, &Parameter::name) == 0) {
      fail(ErrorKind::usage, "{} has no parameter '{}'; {}", file_of(step.kernel)->title(), name,
           suggestion(name, names_of(info.parameters)));
    }
    bound.texts[name] =
        std::visit([](const auto& given) { return fmt::format("{}", given); }, value);
  }
  for (const Parameter& parameter : info.parameters) {
    if (parameter.default_value) bound.texts.try_emplace(parameter.name, *parameter.default_value);
    if (!bound.texts.contains(parameter.name)) {
      if (parameter.is_optional) continue;
      const KernelFile& file = *file_of(step.kernel);
      const bool may_be_a_size =
          !file.header && file.plain->has_buffers() && parameter.type == ParameterType::integer;
      fail(ErrorKind::usage, "{0} needs a value for '{1}': give `--param {1}=VALUE`{2}", info.name,
           parameter.name,
           may_be_a_size ? "; but if it is the buffers' size, rename it 'width', 'height' or 'n'"
                         : "");
    }
    with_error_prefix(ErrorKind::usage, replaced(parameter.name, "_", "-"),
                      [&] { bind_parameter(parameter, cells, bound); });
  }
}

std::vector<std::size_t> chosen_outputs(const Step& step) {
  if (step.outputs.empty()) return {0};
  const KernelInfo& info = step.kernel.info();
  std::vector<std::size_t> chosen;
  for (const std::string& name : step.outputs) {
    const auto found = std::ranges::find(info.outputs, name, &KernelOutput::name);
    if (found == info.outputs.end()) {
      fail(ErrorKind::usage, "{} has no output '{}'; {}", file_of(step.kernel)->title(), name,
           suggestion(name, names_of(info.outputs)));
    }
    if (std::ranges::count(step.outputs, name) > 1) {
      fail(ErrorKind::usage, "the output '{}' is asked for twice", name);
    }
    chosen.push_back(static_cast<std::size_t>(found - info.outputs.begin()));
  }
  return chosen;
}

int channels_of(const Step& step) {
  const KernelFile& file = *file_of(step.kernel);
  if (step.channels && !(file.plain && file.plain->has_images()))
    fail(ErrorKind::usage, "`--channels` is for a plain kernel on images, and {} is not",
         file.title());
  const int channels = step.channels.value_or(1);
  if (channels == 1 || channels == 3 || channels == 4) return channels;
  fail(ErrorKind::usage, "`--channels` must be 1, 3 or 4");
}

std::size_t planes_taken(const KernelFile& file, int channels) {
  if (!file.plain) return file.info.inputs.size();
  std::size_t planes = 0;
  for (const Signature::Argument& input : file.plain->all(Signature::Argument::Kind::input))
    planes += planes_in(input, channels);
  return planes;
}

/// The output that each plane of the step's result belongs to.
std::vector<std::size_t> outputs_by_plane(const Step& step) {
  const std::optional<Signature>& plain = file_of(step.kernel)->plain;
  if (!plain) return chosen_outputs(step);
  const std::vector arguments = plain->all(Signature::Argument::Kind::output);
  std::vector<std::size_t> planes;
  for (const std::size_t output : chosen_outputs(step))
    planes.insert(planes.end(), planes_in(arguments[output], channels_of(step)), output);
  return planes;
}

double evaluate(const Formula& formula, const BoundKernel& bound) {
  return formula.expression.evaluate([&](const std::string& name) {
    const auto found = bound.values.find(name);
    // The header parser lets no other unbound name through than pi.
    return found != bound.values.end() ? found->second : std::numbers::pi;
  });
}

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
  if (step.halo->y > 0 && plain.is_one_dimensional && !plain.has(Role::width)) {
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
  bound.resamples_by_nearest =
      header.resamples_by_nearest && evaluate(*header.resamples_by_nearest, bound) != 0;
  if (header.private_bytes) {
    bound.declared_private_bytes = static_cast<std::uint64_t>(
        count_from(*header.private_bytes, bound, "the private memory", std::int64_t{1} << 40));
  }
}

void size_tables(const Header& header, BoundKernel& bound) {
  const bool per_row = bound.ground.varies_by_row && bound.file->uses.cell_size;
  for (const auto& [name, type, entries] : header.tables) {
    const std::int64_t count = count_from(entries, bound, "the table's size", most_table_entries);
    bound.tables.push_back({name, type, std::max<std::int64_t>(count, 1), per_row});
  }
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
      if (is_numeric && std::ranges::count(numbers_of(parameter), name) > 0) return parameter.name;
    }
    const auto let = std::ranges::find(header.lets, name, &Header::Let::name);
    if (auto found = let == header.lets.end() ? std::nullopt
                                              : first_numeric_parameter(let->value, header, seen))
      return found;
  }
  return std::nullopt;
}

}  // namespace

std::size_t BoundKernel::input_planes() const { return planes_taken(*file, channels); }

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

BoundKernel bind(const Step& step, const GroundInfo& ground, const CellsFromMetres& cells) {
  BoundKernel bound;
  bound.file = file_of(step.kernel);
  bound.ground = ground;
  const std::optional<Header>& header = bound.file->header;
  bound.uses_ground = bound.file->uses.ground;
  const auto from_metres = [&](double metres) {
    bound.uses_ground = true;
    return cells(metres);
  };
  bind_parameters(step, from_metres, bound);
  if (header) evaluate_formulas(*header, bound);
  bound.channels = channels_of(step);
  bound.outputs = outputs_by_plane(step);
  bound.halo = halo_of(step, bound);
  bound.edge = step.edge.value_or(bound.file->info.edge);
  if (header) {
    size_tables(*header, bound);
    lay_out_passes(*header, bound);
  }
  return bound;
}

std::size_t input_planes(const Step& step) {
  return planes_taken(*file_of(step.kernel), channels_of(step));
}

std::size_t output_planes(const Step& step) { return outputs_by_plane(step).size(); }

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
