#pragma once

#include "io/publish/atomic_output.hpp"
#include "job/opened_job.hpp"
#include "run/products.hpp"

namespace rasterproc {

/// Where a sweep puts the cells of an output whose chain ends in a table or features.
class TableDestination final : public Destination {
 public:
  /// `files` is null unless it is written to a path. The arguments must outlive it.
  TableDestination(const OpenedJob& opened, const Delivery& delivery, std::size_t output,
                   Raster raster, const Products& products, AtomicOutput* files, int threads,
                   JobContext& context);

  /// Goes on to the rows of a later group, for whose cells next_pass() then asks.
  void begin_group(std::size_t group);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  Write encode(const Rect& cells, std::byte* block) override { return run_->encode(cells, block); }
  [[nodiscard]] BlockSet restored() const override { return run_->restored(); }
  bool next_pass() override { return std::exchange(awaits_group_, false) || run_->next_pass(); }
  std::vector<Location> finish(int threads) override;
  void publish() override;

 private:
  /// Passes on the first warning of a table's groups, with its group. The others are much the same.
  class FirstWarning final : public InnerContext {
   public:
    using InnerContext::InnerContext;

    std::string group;

   private:
    void on_warning(const std::string& text) override;

    bool has_warned_ = false;
  };

  void start(std::optional<std::size_t> group);

  const OpenedJob& opened_;
  const Consumer& consumer_;
  std::size_t output_;
  Raster raster_;
  const Products& products_;
  AtomicOutput* files_;
  JobContext& context_;
  FirstWarning of_groups_{context_};
  RowQueue rows_;
  std::unique_ptr<Destination> run_;
  bool awaits_group_ = false;
};

}  // namespace rasterproc
