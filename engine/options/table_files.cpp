#include "options/table_files.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/gdal/qgis_style.hpp"
#include "kernel/arguments.hpp"
#include "kernel/tables/ramp.hpp"

namespace rasterproc {
namespace {

/// A style of QGIS is turned into the rows that read_ramp takes.
std::string table_in_file(const Parameter& parameter, const std::string& name) {
  std::string text = normalized(read_kernel_text(name), name);
  if (parameter.type != ParameterType::ramp) return text;
  const auto style =
      with_error_prefix(ErrorKind::usage, name, [&] { return read_qgis_style(text); });
  if (!style) return text;
  return fmt::format("{}{}", style->clips ? clipping_line : "", style->colour_map);
}

void add_files(const KernelFile& kernel, const std::map<std::string, Value>& given,
               TableFiles& files) {
  for (const Parameter& parameter : kernel.info.parameters) {
    const std::string value = given.contains(parameter.name) ? text_of(given.at(parameter.name))
                                                             : parameter.default_value.value_or("");
    if (!names_a_file(parameter, value)) continue;
    with_error_prefix(ErrorKind::usage, replaced(parameter.name, "_", "-"),
                      [&] { files[value] = table_in_file(parameter, value); });
  }
  for (const auto& used : kernel.used) add_files(*file_of(used), {}, files);
}

}  // namespace

bool names_a_file(const Parameter& parameter, const std::string& value) {
  std::error_code unknown;
  return is_table(parameter.type) && std::filesystem::exists(Location(value), unknown) &&
         !std::filesystem::is_directory(Location(value), unknown);
}

TableFiles read_table_files(const Job& job) {
  TableFiles files;
  for (const Chain& chain : job.chains) {
    for (const Step& step : chain.steps) add_files(*file_of(step.kernel), step.parameters, files);
  }
  return files;
}

}  // namespace rasterproc
