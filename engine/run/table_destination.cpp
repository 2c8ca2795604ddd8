#include "run/table_destination.hpp"

#include "io/write/table_output.hpp"

namespace rasterproc {

void TableDestination::FirstWarning::on_warning(const std::string& text) {
  if (!std::exchange(has_warned_, true))
    InnerContext::on_warning(fmt::format("for {}, {}", group, text));
}

TableDestination::TableDestination(const OpenedJob& opened, const Delivery& delivery,
                                   std::size_t output, Raster raster, const Products& products,
                                   AtomicOutput* files, int threads, JobContext& context)
    : opened_(opened),
      consumer_(*opened.consumers[output]),
      output_(output),
      raster_(std::move(raster)),
      products_(products),
      files_(files),
      context_(context),
      rows_(table_writer(delivery.outputs[output].settings, files,
                         opened.job.group ? consumer_.layout_with_groups() : consumer_.layout(),
                         context),
            threads > 1) {
  start(opened.job.group ? std::optional(delivery.group.value_or(0)) : std::nullopt);
  for (const Measurement& measurement : opened.measurements.of_table)
    dynamic_cast<Reducer&>(*run_).take(measurement);
}

void TableDestination::start(std::optional<std::size_t> group) {
  if (group) {
    of_groups_.group = opened_.inputs.groups[*group].name;
    rows_.label_rows(consumer_.group_column(), of_groups_.group);
  }
  const Graph::Consumption& taken = opened_.graph.outputs_of(group)[output_].consumption.value();
  run_.reset();
  run_ = consumer_.start({raster_,
                          {opened_.window.x, opened_.window.y},
                          group ? of_groups_ : context_,
                          &rows_,
                          !opened_.measurements.of_table.empty(),
                          [this, &taken](const std::string& name) -> const Store& {
                            return products_.store(taken.stores.at(name));
                          }});
}

void TableDestination::begin_group(std::size_t group) {
  start(group);
  awaits_group_ = true;
}

std::vector<Location> TableDestination::finish(int /*threads*/) {
  rows_.close();
  return files_ != nullptr ? files_->prepare(opened_.outputs[output_].settings.sync)
                           : std::vector<Location>();
}

void TableDestination::publish() {
  if (files_ != nullptr) files_->publish(context_);
}

}  // namespace rasterproc
