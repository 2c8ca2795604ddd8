#include "io/read/some_bands.hpp"

#include "io/read/reading_plan.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

Raster raster_with_only(const Raster& all, const std::vector<std::size_t>& bands) {
  Raster some{all.grid,     {}, grouped(all.block, all.grid.size, least_block_cells(bands.size())),
              all.part,     {}, all.bands_in_file,
              all.is_output};
  if (all.part) some.block = all.block;
  for (const std::size_t band : bands) some.bands.push_back(all.bands[band]);
  return some;
}

class SomeBands final : public BlockSource {
 public:
  SomeBands(std::shared_ptr<BlockSource> all, std::vector<std::size_t> bands)
      : all_(std::move(all)),
        raster_(raster_with_only(all_->raster(), bands)),
        read_band_([bands = std::move(bands), read = all_->band_reader()](
                       std::size_t band, const auto&... rest) { read(bands[band], rest...); }) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return all_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return all_->codec_bytes(); }
  [[nodiscard]] bool has_remote_parts() const override { return all_->has_remote_parts(); }
  [[nodiscard]] std::string remote_version() const override { return all_->remote_version(); }
  void check_remote_unchanged() override { all_->check_remote_unchanged(); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    read_bands(read_band_, raster_, cells, needed, block);
  }

 private:
  std::shared_ptr<BlockSource> all_;
  Raster raster_;
  BandReader read_band_;
};

}  // namespace

OpenedInput with_only_bands(const OpenedInput& input, std::vector<std::size_t> bands) {
  Raster raster = raster_with_only(input.raster, bands);
  OpenedInput some = input;
  some.raster = std::move(raster);
  some.origin = some.source = std::make_shared<SomeBands>(input.source, std::move(bands));
  return some;
}

}  // namespace rasterproc
