#include "consumers/zone_consumer.hpp"

#include "consumers/zone_table.hpp"
#include "core/bytes.hpp"
#include "core/fail.hpp"

namespace rasterproc {
namespace {

/// A raster of zones or of weights may differ from one date to the next.
std::uint64_t bytes_to_keep(const ConsumerSetup& setup) {
  const bool are_alike = !setup.taken().zones && !setup.taken().weights;
  if (setup.graph.groups->size() < 2 || !are_alike || !setup.kernel().texts.contains("zones"))
    return 0;
  return std::min(setup.allowance_bytes / 2, (Bytes(16) * setup.window.area()).count());
}

}  // namespace

ZoneConsumer::ZoneConsumer(ConsumerSetup given, JobContext& context)
    : Consumer(std::move(given)), kept_(bytes_to_keep(setup)) {
  const std::optional<std::size_t> labels = setup.taken().zones;
  const bool has_features = !labels && setup.kernel().texts.contains("zones");
  Features* features = has_features ? &open_features("zones") : nullptr;
  if (has_features && !features->name().field.empty())
    fail(
        ErrorKind::usage,
        "each feature of {} is a zone, with all its attributes; for a zone for each '{}', give the "
        "file as a named input, and that name as the zones",
        features->name().path, features->name().field);
  const std::string& cells = setup.kernel().texts.at("cells");
  std::optional<Burning> rule;
  if (cells == "centre") rule = Burning::centres;
  if (cells == "touched" || (has_features && features->name().is_all_touched))
    rule = Burning::touched;
  zones_ = std::make_unique<Zones>(setup, features, rule, context);
  if (has_features) keep_attributes();
  if (labels) add_column("zone", column_type_of(setup.graph.values[setup.output.values[*labels]]));
  add_layer_columns();
}

std::unique_ptr<Destination> ZoneConsumer::start(ConsumerRun run) const {
  return std::make_unique<ZoneTable>(*this, std::move(run));
}

bool ZoneConsumer::may_need(const Rect& cells) const {
  bool has_zone = setup.is_only_outlined;
  zones_->for_each_in(cells, 0, nullptr, [&](double, const Zones::AddCells&) { has_zone = true; });
  return has_zone;
}

}  // namespace rasterproc
