// The JSON of reports and lists. Users' scripts rely on the keys: add to them, but rename none.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/header/parameters.hpp"
#include "rasterproc/engine.hpp"
#include "rasterproc/self_test.hpp"

namespace rasterproc {
namespace {

using Json = nlohmann::ordered_json;

/// Invalid UTF-8 is replaced, since the name of a file or a driver may hold some.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json describe(Size size) { return {size.width, size.height}; }
Json describe(const Rect& rect) { return {rect.x, rect.y, rect.width, rect.height}; }

Json describe(const DeviceInfo& device) {
  Json json{{"index", device.index},
            {"name", device.name},
            {"type", to_string(device.type)},
            {"vendor", device.vendor},
            {"platform", device.platform},
            {"driver", device.driver},
            {"memory_bytes", device.memory_bytes},
            {"largest_allocation_bytes", device.largest_allocation_bytes},
            {"shares_host_memory", device.shares_host_memory},
            {"largest_image", describe(device.largest_image)},
            {"has_double", device.has_double},
            {"compute_units", device.compute_units},
            {"largest_work_group", device.largest_work_group},
            {"local_memory_bytes", device.local_memory_bytes},
            {"may_have_watchdog", device.may_have_watchdog},
            {"most_read_images", device.most_read_images},
            {"most_written_images", device.most_written_images}};
  if (!device.unusable.empty()) json["unusable"] = device.unusable;
  return json;
}

Json describe(const Bill& bill) {
  return {{"planes", bill.planes},
          {"staging", bill.staging},
          {"tables", bill.tables},
          {"rounding", bill.rounding},
          {"private", bill.private_memory},
          {"device_total", bill.device_total},
          {"decoded_blocks", bill.decoded_blocks},
          {"pending_blocks", bill.pending_blocks},
          {"codecs", bill.codecs},
          {"host_total", bill.host_total}};
}

Json describe(const Occupancy& occupancy) {
  return {{"work_group_limited_by", occupancy.work_group_limited_by},
          {"private_bytes", occupancy.private_bytes},
          {"private_source", occupancy.private_source},
          {"concurrent_items", occupancy.concurrent_items},
          {"concurrency_basis", occupancy.concurrency_basis},
          {"running_groups", occupancy.running_groups},
          {"local_memory_limits_groups", occupancy.local_memory_limits_groups}};
}

Json describe(const Binding& binding) {
  return {{"kernel", binding.kernel}, {"argument", binding.argument}, {"meaning", binding.meaning}};
}

Json describe(const OperationPlan& operation) {
  return {{"name", operation.name},
          {"tile", describe(operation.tile)},
          {"threads", operation.threads},
          {"sweeps", operation.sweeps},
          {"host_bytes", operation.host_bytes}};
}

Json describe(const PhasePlan& phase) {
  return {{"name", phase.name},
          {"tile", describe(phase.tile)},
          {"cells", phase.cells},
          {"device_bytes", phase.device_bytes},
          {"host_bytes", phase.host_bytes},
          {"temporary_bytes", phase.temporary_bytes}};
}

Json describe(const OutputSize& output) {
  return {{"name", output.name}, {"bytes", output.bytes}, {"is_compressed", output.is_compressed}};
}

Json describe(const BandStatistics& band) {
  return {{"output", band.output},
          {"band", band.band},
          {"valid_cells", band.valid_cells},
          {"minimum", band.minimum},
          {"maximum", band.maximum},
          {"mean", band.mean},
          {"standard_deviation", band.standard_deviation}};
}

Json describe(const SelfTestResult& result) {
  return {{"kernel", result.kernel},
          {"arguments", result.arguments},
          {"storage", to_string(result.storage)},
          {"precision", to_string(result.precision)},
          {"passed", result.fault.empty()},
          {"fault", result.fault}};
}

template <typename Thing>
Json describe_all(const std::vector<Thing>& things);

Json describe(const Plan& plan) {
  return {{"version", version()},
          {"device", describe(plan.device)},
          {"storage", to_string(plan.storage)},
          {"precision", to_string(plan.precision)},
          {"raster", describe(plan.raster)},
          {"window", describe(plan.window)},
          {"tile", describe(plan.tile)},
          {"halo", {plan.halo.x, plan.halo.y}},
          {"tiles", plan.tiles},
          {"panels", plan.panels},
          {"slots", plan.slots},
          {"threads", plan.threads},
          {"halo_share", plan.halo_share},
          {"phases", describe_all(plan.phases)},
          {"operations", describe_all(plan.operations)},
          {"temporary_bytes", plan.temporary_bytes},
          {"work_group", describe(plan.occupancy.work_group)},
          {"occupancy", describe(plan.occupancy)},
          {"limited_by", plan.limited_by},
          {"bill", describe(plan.bill)},
          {"device_ceiling_bytes", plan.device_ceiling_bytes},
          {"host_ceiling_bytes", plan.host_ceiling_bytes},
          {"host_ceiling_covers_device", plan.host_ceiling_covers_device},
          {"bindings", describe_all(plan.bindings)},
          {"outputs", describe_all(plan.outputs)},
          {"layers", plan.layers},
          {"advice", plan.advice}};
}

Json describe(const Outcome& outcome) {
  const Seconds& seconds = outcome.seconds;
  return {{"tiles_computed", outcome.tiles_computed},
          {"tiles_skipped", outcome.tiles_skipped},
          {"valid_cells", outcome.valid_cells},
          {"statistics", describe_all(outcome.statistics)},
          {"blocks_decoded", outcome.blocks_decoded},
          {"replans", outcome.replans},
          {"launches", outcome.launches},
          {"peak_device_bytes", outcome.peak_device_bytes},
          {"seconds",
           {{"total", seconds.total},
            {"read", seconds.read},
            {"upload", seconds.upload},
            {"kernel", seconds.kernel},
            {"download", seconds.download},
            {"write", seconds.write},
            {"overlap", seconds.overlap},
            {"longest_launch", seconds.longest_launch}}}};
}

Json default_of(const Parameter& parameter) {
  if (!parameter.default_value) return nullptr;
  const std::string& text = *parameter.default_value;
  switch (parameter.type) {
    case ParameterType::integer:
      return parse_integer(text);
    case ParameterType::real:
      return std::isfinite(parse_number(text)) ? Json(parse_number(text)) : Json(text);
    case ParameterType::area:  // a count of cells is a number
      return std::ranges::all_of(text, is_digit) ? Json(parse_integer(text)) : Json(text);
    case ParameterType::boolean:
      return read_value(parameter, text, {}) != 0;
    default:
      return text;
  }
}

Json describe(const Parameter& parameter) {
  Json json{{"name", parameter.name},
            {"type", to_string(parameter.type)},
            {"default", default_of(parameter)},
            {"help", parameter.help}};
  if (parameter.takes_several) json["takes_several"] = true;
  if (parameter.is_optional) json["is_optional"] = true;
  if (parameter.type == ParameterType::choice) json["choices"] = parameter.choices;
  if (const auto& range = parameter.range) {  // an infinite end becomes null
    json["range"] = {{"lowest", range->lowest},
                     {"highest", range->highest},
                     {"includes_lowest", range->includes_lowest},
                     {"includes_highest", range->includes_highest}};
  }
  return json;
}

Json describe(const KernelInput& input) {
  return {{"name", input.name},
          {"missing_ok", input.missing_ok},
          {"help", input.help},
          {"is_stack", input.is_stack}};
}

Json describe(const KernelOutput& output) {
  Json json{{"name", output.name},
            {"type", output.type ? to_string(*output.type) : "real"},
            {"nodata", output.nodata},
            {"help", output.help}};
  if (output.is_like_input) json["like_input"] = output.unit_of.value();
  if (!output.unit.empty()) json["unit"] = output.unit;
  for (const auto& [value, colour, label] : output.classes) {
    json["classes"].push_back({{"value", value}, {"colour", colour}, {"label", label}});
  }
  return json;
}

Json describe(const BandInfo& band) {
  Json json{{"type", to_string(band.type)},
            {"nodata", nullptr},
            {"unit", band.unit},
            {"description", band.description}};
  const auto number_or_word = [](auto value) {
    return std::isfinite(static_cast<double>(value)) ? Json(value) : Json(fmt::format("{}", value));
  };
  if (band.nodata) json["nodata"] = std::visit(number_or_word, *band.nodata);
  return json;
}

Json describe(const RasterInfo& raster) {
  const auto& [transform, crs] = raster.georeference;
  return {{"size", describe(raster.size)},
          {"bands", describe_all(raster.bands)},
          {"geotransform", transform ? Json(*transform) : Json()},
          {"crs", crs}};
}

Json describe(const Kernel& kernel) {
  const KernelInfo& info = kernel.info();
  return {{"name", info.name},
          {"about", info.about},
          {"inputs", describe_all(info.inputs)},
          {"outputs", describe_all(info.outputs)},
          {"parameters", describe_all(info.parameters)},
          {"halo", info.halo},
          {"edge", to_string(info.edge)},
          {"is_picture", info.is_picture},
          {"is_operation", info.is_operation},
          {"may_give_features", info.may_give_features},
          {"result", to_string(info.result)}};
}

template <typename Thing>
Json describe_all(const std::vector<Thing>& things) {
  Json list = Json::array();
  for (const Thing& thing : things) list.push_back(describe(thing));
  return list;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json = describe(report.plan);
  if (report.outcome) json.update(describe(*report.outcome));
  json["warnings"] = report.warnings;
  return dump(json);
}

std::string to_json(const Outline& outline) {
  return dump({{"raster", describe(outline.raster)},
               {"window", describe(outline.window)},
               {"halo", {outline.halo.x, outline.halo.y}},
               {"outputs", describe_all(outline.outputs)},
               {"warnings", outline.warnings},
               {"uses_ground", outline.uses_ground},
               {"wraps", outline.wraps},
               {"unmeasured", outline.unmeasured}});
}

std::string to_json(const SelfTest& test) {
  return dump({{"device", describe(test.device)},
               {"passed", test.passed()},
               {"results", describe_all(test.results)},
               {"warnings", test.warnings}});
}

std::string to_json(const std::vector<DeviceInfo>& devices) { return dump(describe_all(devices)); }

std::string to_json(const Kernel& kernel) { return dump(describe(kernel)); }

std::string to_json(const std::vector<Kernel>& kernels) { return dump(describe_all(kernels)); }

}  // namespace rasterproc
