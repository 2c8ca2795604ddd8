#include "io/read/head_start.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <utility>

#include "core/bytes.hpp"
#include "core/threads.hpp"

namespace rasterproc {
namespace {

class HeadStart final : public BlockSource {
 public:
  HeadStart(std::shared_ptr<BlockSource> source, const std::vector<Rect>& blocks,
            const Rect& wanted, int threads)
      : source_(std::move(source)), blocks_(blocks), wanted_(wanted), prefetched_(blocks.size()) {
    // The future keeps any fault to itself: the block's own read will meet it again.
    decoding_ = std::async(std::launch::async, [this, threads] {
      for_each_on_threads(blocks_.size(), threads, [this](std::size_t i) { decode(i); });
    });
  }

  ~HeadStart() override { is_stopped_ = true; }

  [[nodiscard]] const Raster& raster() const override { return source_->raster(); }
  [[nodiscard]] int most_readers() const override { return source_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return source_->codec_bytes(); }
  [[nodiscard]] bool is_empty(const Rect& cells) const override { return source_->is_empty(cells); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    is_stopped_ = true;
    Buffer values;
    if (const auto found = std::ranges::find(blocks_, cells); found != blocks_.end()) {
      Prefetched& prefetched = prefetched_[static_cast<std::size_t>(found - blocks_.begin())];
      const std::scoped_lock lock(prefetched.mutex);
      values = std::exchange(prefetched.values, {});
    }
    if (values.empty() || intersection(needed, wanted_) != needed)
      return source_->read(cells, needed, block);
    std::ranges::copy(values, block);
  }

 private:
  struct Prefetched {
    std::mutex mutex;
    Buffer values;
  };

  void decode(std::size_t i) {
    const std::scoped_lock lock(prefetched_[i].mutex);
    if (is_stopped_) return;
    Buffer values(raster().block_bytes());
    source_->read(blocks_[i], intersection(blocks_[i], wanted_), values.data());
    prefetched_[i].values = std::move(values);
  }

  std::shared_ptr<BlockSource> source_;
  std::vector<Rect> blocks_;
  Rect wanted_;
  std::vector<Prefetched> prefetched_;
  std::atomic<bool> is_stopped_ = false;
  std::future<void> decoding_;  ///< It comes last, since its destructor waits for the threads.
};

}  // namespace

std::shared_ptr<BlockSource> with_head_start(std::shared_ptr<BlockSource> source, const Rect& cells,
                                             std::uint64_t most_bytes, int threads) {
  const Raster& raster = source->raster();
  const BlockGrid grid(whole(raster.grid.size), raster.block, raster.part);
  const std::uint64_t count = most_bytes / raster.block_bytes();
  std::vector<Rect> blocks;
  for (std::int64_t y = cells.y; y < cells.bottom() && blocks.size() < count;
       y = blocks.back().bottom()) {
    for (const std::int64_t block : grid.touching({cells.x, y, cells.width, 1}))
      blocks.push_back(grid[block]);
  }
  blocks.resize(std::min<std::size_t>(blocks.size(), count));
  return std::make_shared<HeadStart>(std::move(source), blocks, cells, threads);
}

}  // namespace rasterproc
