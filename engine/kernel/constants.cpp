#include "kernel/constants.hpp"

#include "core/fail.hpp"

namespace rasterproc {

Constants::Constants(const BoundKernel& bound) : bound_(bound) {
  const KernelFile& file = *bound.file;
  for (const Parameter& parameter : file.info.parameters) {
    if (is_passed_at_run_time(parameter.type)) run_time_values_.insert(parameter.name);
  }
  if (!file.plain) return;
  for (const Signature::Argument& argument : file.plain->arguments)
    run_time_values_.insert(argument.name);
}

double Constants::evaluate(Tokens tokens) {
  return Expression(tokens).evaluate([this](const std::string& name) { return value_of(name); });
}

double Constants::value_of(const std::string& name) {
  constexpr int most_lookups = 200;
  const Tokens code = bound_.file->code;
  std::vector<Tokens> values;
  for (std::size_t i = 0; i + 2 < code.size(); ++i) {
    if (code[i] == name && code[i + 1] == "=") values.push_back(statement_at(code, i + 2));
  }
  if (values.empty() && !run_time_values_.contains(name)) {
    if (name == "HALO_X") return static_cast<double>(bound_.halo.x);
    if (name == "HALO_Y") return static_cast<double>(bound_.halo.y);
    if (bound_.values.contains(name)) return bound_.values.at(name);
  }
  if (values.size() != 1 || values[0].empty() || ++lookups_ > most_lookups)
    fail(ErrorKind::kernel, "'{}' is not a constant", name);
  return evaluate(split_at_commas(values[0])[0]);
}

}  // namespace rasterproc
