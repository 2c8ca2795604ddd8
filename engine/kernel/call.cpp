#include "kernel/call.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr std::int64_t most_halo_cells = 100'000;

std::string flag_for(const Parameter& parameter) { return replaced(parameter.name, "_", "-"); }

void bind_parameters(const Step& step, const CellsFromMetres& cells_from_metres, Call& call) {
  const KernelInfo& info = step.kernel.info();
  for (const auto& [name, value] : step.parameters) {
    if (std::ranges::count(info.parameters, name, &Parameter::name) == 0) {
      fail(ErrorKind::usage, "{} has no parameter '{}'; {}", info.name, name,
           suggestion(name, names_of(info.parameters)));
    }
    call.texts[name] =
        std::visit([](const auto& given) { return fmt::format("{}", given); }, value);
  }
  for (const Parameter& parameter : info.parameters) {
    if (parameter.default_value) call.texts.try_emplace(parameter.name, *parameter.default_value);
    if (!call.texts.contains(parameter.name)) {
      fail(ErrorKind::usage, "{} needs a value for '{}': give --param {}=VALUE", info.name,
           parameter.name, parameter.name);
    }
    call.values[parameter.name] = in_context(ErrorKind::usage, flag_for(parameter), [&] {
      return read_value(parameter, call.texts.at(parameter.name), cells_from_metres);
    });
    for (const auto& [name, value] : choice_constants(parameter))
      call.values.try_emplace(name, value);
  }
}

std::vector<std::size_t> chosen_outputs(const Step& step) {
  if (step.outputs.empty()) return {0};
  const KernelInfo& info = step.kernel.info();
  std::vector<std::size_t> chosen;
  for (const std::string& name : step.outputs) {
    const auto found = std::ranges::find(info.outputs, name, &KernelOutput::name);
    if (found == info.outputs.end()) {
      fail(ErrorKind::usage, "{} has no output '{}'; {}", info.name, name,
           suggestion(name, names_of(info.outputs)));
    }
    if (std::ranges::count(step.outputs, name) > 1) {
      fail(ErrorKind::usage, "the output '{}' is asked for twice", name);
    }
    chosen.push_back(static_cast<std::size_t>(found - info.outputs.begin()));
  }
  return chosen;
}

/// Rounded up.
std::int64_t count_from(const Formula& formula, const Call& call, std::string_view what,
                        std::int64_t most) {
  const double value =
      formula.expression.evaluate([&](const std::string& name) { return call.values.at(name); });
  if (!(value >= 0 && value <= static_cast<double>(most))) {
    fail(ErrorKind::usage, "{}: with these parameters {} is {}, and must be from 0 to {}",
         formula.place, what, value, most);
  }
  return static_cast<std::int64_t>(std::ceil(value));
}

Halo halo_of(const Step& step, const Call& call) {
  const std::optional<Header>& header = call.file->header;
  const std::string& name = call.file->info.name;
  if (header && step.halo) {
    fail(ErrorKind::usage, "--halo is for a kernel without a header; {} declares its own", name);
  }
  if (header) {
    return {count_from(header->halo_x, call, "the halo", most_halo_cells),
            count_from(header->halo_y, call, "the halo", most_halo_cells)};
  }
  if (!step.halo) {
    fail(ErrorKind::usage,
         "{} has no header, so give --halo N: how many cells it reads away from the one that it "
         "computes, even if 0. Or begin it with '//! rasterproc 1' and a header",
         name);
  }
  if (std::min(step.halo->x, step.halo->y) < 0 ||
      std::max(step.halo->x, step.halo->y) > most_halo_cells) {
    fail(ErrorKind::usage, "--halo must be from 0 to {}", most_halo_cells);
  }
  return *step.halo;
}

}  // namespace

std::vector<std::size_t> Call::needed_inputs() const {
  std::vector<std::size_t> needed;
  for (std::size_t i = 0; !file->plain && i < file->info.inputs.size(); ++i) {
    if (!file->info.inputs[i].missing_ok) needed.push_back(i);
  }
  return needed;
}

std::string Call::reach_parameter() const {
  if (!file->header) return "--halo";
  for (const Formula* formula : {&file->header->halo_x, &file->header->halo_y}) {
    for (const std::string& name : formula->expression.names()) {
      const auto found = std::ranges::find(file->info.parameters, name, &Parameter::name);
      const bool is_amount = found != file->info.parameters.end() &&
                             found->type != ParameterType::boolean &&
                             found->type != ParameterType::choice;
      if (is_amount) return fmt::format("the parameter '{}'", name);
    }
  }
  return "the kernel's halo";
}

Call bind(const Step& step, const CellsFromMetres& cells_from_metres) {
  Call call;
  call.file = &step.kernel.file();
  bind_parameters(step, cells_from_metres, call);
  call.outputs = chosen_outputs(step);
  call.halo = halo_of(step, call);
  call.edge = step.edge.value_or(call.file->info.edge);
  if (const auto& header = call.file->header; header && header->private_bytes) {
    call.declared_private_bytes = static_cast<std::uint64_t>(
        count_from(*header->private_bytes, call, "the private memory", std::int64_t{1} << 40));
  }
  return call;
}

}  // namespace rasterproc
