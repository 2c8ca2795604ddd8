#include "run/table_destination.hpp"

#include "io/write/table_output.hpp"

namespace rasterproc {
namespace {

class TableDestination final : public Destination {
 public:
  TableDestination(const OpenedJob& opened, std::size_t output, Raster raster,
                   const Products& products, AtomicOutput* files, int threads, JobContext& context)
      : files_(files),
        syncs_(opened.outputs[output].settings.sync),
        context_(context),
        rows_(table_writer(opened.outputs[output].settings, files,
                           opened.consumers[output]->layout(), context),
              threads > 1) {
    const std::vector<Measurement>& given = opened.measurements.of_table;
    consumer_ = opened.consumers[output]->start(
        {std::move(raster),
         {opened.window.x, opened.window.y},
         context,
         &rows_,
         !given.empty(),
         [&products, &taken = opened.consumers[output]->setup.taken()](const std::string& name)
             -> const Store& { return products.store(taken.stores.at(name)); }});
    for (const Measurement& measurement : given)
      dynamic_cast<Reducer&>(*consumer_).take(measurement);
  }

  [[nodiscard]] const Raster& raster() const override { return consumer_->raster(); }
  Write encode(const Rect& cells, std::byte* block) override {
    return consumer_->encode(cells, block);
  }
  [[nodiscard]] BlockSet restored() const override { return consumer_->restored(); }
  bool next_pass() override { return consumer_->next_pass(); }

  std::vector<Location> finish(int /*threads*/) override {
    rows_.close();
    return files_ != nullptr ? files_->prepare(syncs_) : std::vector<Location>();
  }

  void publish() override {
    if (files_ != nullptr) files_->publish(context_);
  }

 private:
  AtomicOutput* files_;
  bool syncs_;
  JobContext& context_;
  RowQueue rows_;
  std::unique_ptr<Destination> consumer_;
};

}  // namespace

std::unique_ptr<Destination> table_destination(const OpenedJob& opened, std::size_t output,
                                               Raster raster, const Products& products,
                                               AtomicOutput* files, int threads,
                                               JobContext& context) {
  return std::make_unique<TableDestination>(opened, output, std::move(raster), products, files,
                                            threads, context);
}

}  // namespace rasterproc
