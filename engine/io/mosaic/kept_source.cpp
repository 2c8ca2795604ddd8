#include "io/mosaic/kept_source.hpp"

#include "io/mosaic/mosaic_source.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

class KeptSource final : public BlockSource {
 public:
  KeptSource(std::shared_ptr<BlockSource> source, PartCache& cache)
      : source_(std::move(source)),
        cache_(cache),
        key_(cache.add(demand_of(source_->raster(), 0))) {
    cache.keep_all_blocks();
  }

  [[nodiscard]] const Raster& raster() const override { return source_->raster(); }
  [[nodiscard]] int most_readers() const override { return source_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return source_->codec_bytes(); }
  [[nodiscard]] bool is_empty(const Rect& cells) const override { return source_->is_empty(cells); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    const auto lock =
        most_readers() == 1 ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    const Rect part = moved(needed, -cells.x, -cells.y);
    cache_.for_each_block(key_, *source_, cells, [&](const Rect&, const std::byte* kept) {
      for (std::size_t band = 0; band < raster().bands.size(); ++band) {
        for (const auto layer : {values_in, mask_in}) {
          if (layer == mask_in && !raster().bands[band].has_mask) continue;
          copy_cells(part_of(layer(raster(), band, const_cast<std::byte*>(kept)), part),
                     part_of(layer(raster(), band, block), part));
        }
      }
    });
  }

 private:
  std::shared_ptr<BlockSource> source_;
  PartCache& cache_;
  PartCache::Key key_;
  std::mutex mutex_;
};

}  // namespace

std::shared_ptr<BlockSource> kept_source(std::shared_ptr<BlockSource> source, PartCache& cache) {
  return std::make_shared<KeptSource>(std::move(source), cache);
}

}  // namespace rasterproc
