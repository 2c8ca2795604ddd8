#pragma once

#include <atomic>

#include "core/location.hpp"
#include "os/files.hpp"
#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// One band of a whole raster, in compressed blocks in a temporary file. Any thread may write a
/// block, once, or read cells that have been written.
class Store final : public BlockSource, public BlockSink {
 public:
  struct Shape {
    Size size;
    Size block;
    Precision precision = Precision::float32;
    /// Whether there is one more column, which repeats the first. It is read but not written.
    bool repeats_column = false;

    [[nodiscard]] Raster raster() const;
    /// The most that its file can take.
    [[nodiscard]] std::uint64_t most_bytes() const;
  };

  /// Makes a file that has no name, so that not even a crash leaves it behind.
  Store(const Shape& shape, const Location& folder);
  /// Takes up the file of that name in the folder if it is sealed, and otherwise starts it anew.
  Store(const Shape& shape, const Location& folder, const std::string& name);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  /// Removes the file, unless it is sealed and kept.
  ~Store() override;

  [[nodiscard]] const BlockGrid& blocks() const { return blocks_; }
  void read(const PlaneView& into) const;
  /// `cells` are those of one block.
  void write(const PlaneView& cells);

  /// Reads all the cells for their largest value, which is at least 0.
  [[nodiscard]] double largest() const;

  /// Marks a named file as complete, for a later run.
  void seal();
  [[nodiscard]] bool is_sealed() const { return is_sealed_; }
  void keep() { is_kept_ = is_sealed_; }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override;
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 2 * raster_.block_bytes(); }
  void read(const Rect& cells, const Rect& needed, std::byte* block) override;
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;

 private:
  /// A block is stored in the narrowest type that holds all its values.
  struct Entry {
    std::uint64_t offset = 0;
    std::uint32_t bytes = 0;
    PixelType type = PixelType::uint8;
  };

  void read_block(std::int64_t block, const PlaneView& into) const;

  Shape shape_;
  Raster raster_;
  BlockGrid blocks_;
  Location folder_;
  Location path_;  ///< Empty if the file has no name.
  std::unique_ptr<os::File> file_;
  std::vector<Entry> entries_;  ///< One for each block. A sealed file begins with them.
  std::atomic<std::uint64_t> end_;
  bool is_sealed_ = false;
  bool is_kept_ = false;
};

}  // namespace rasterproc
