#include "trace/row_stream.hpp"

#include <algorithm>

#include "core/pixel_type.hpp"

namespace rasterproc {

RowStream::RowStream(Raster raster, std::uint64_t allowance_bytes, Location folder,
                     JobContext& context)
    : raster_(std::move(raster)),
      blocks_(whole(raster_.grid.size), raster_.block),
      room_bytes_(allowance_bytes),
      folder_(std::move(folder)),
      context_(context) {}

BlockSink::Write RowStream::encode(const Rect& cells, std::byte* block) {
  return [this, block, index = blocks_.index_at({cells.x, cells.y})] {
    hold(index, block);
    while (waiting_.contains(first_absent_)) {
      if (++first_absent_ % blocks_.across().count() == 0) hand_on_block_row();
    }
  };
}

void RowStream::hold(std::int64_t index, const std::byte* block) {
  const std::span bytes(block, raster_.block_bytes());
  Waiting& waiting = waiting_[index];
  if (spare_buffers_.empty() && room_bytes_ >= bytes.size()) {
    room_bytes_ -= bytes.size();
    spare_buffers_.emplace_back();
  }
  if (!spare_buffers_.empty()) {
    waiting.bytes = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    return waiting.bytes.assign(bytes.begin(), bytes.end());
  }
  if (!file_) file_ = std::make_unique<ScratchFile>(folder_);
  if (spare_offsets_.empty())
    spare_offsets_.push_back(std::exchange(file_bytes_, file_bytes_ + bytes.size()));
  waiting.offset = spare_offsets_.back();
  spare_offsets_.pop_back();
  file_->write(waiting.offset, bytes);
}

void RowStream::copy_rows(std::int64_t index, std::size_t band, const Rect& rows) {
  const Rect cells = blocks_[index];
  const Waiting& waiting = waiting_.at(index);
  const PixelType type = raster_.bands[band].type;
  const std::size_t row_bytes = static_cast<std::size_t>(raster_.block.width) * size_of(type);
  const std::size_t start =
      raster_.values_offset(band) + static_cast<std::size_t>(rows.y - cells.y) * row_bytes;
  if (waiting.bytes.empty()) {
    read_back_.resize(static_cast<std::size_t>(rows.height) * row_bytes);
    file_->read(waiting.offset + start, read_back_);
  }
  const void* from = waiting.bytes.empty() ? read_back_.data() : &waiting.bytes[start];
  with_type(type == PixelType::float32 ? Precision::float32 : Precision::float64,
            [&]<typename Real>(Real) {
              for (std::int64_t y = 0; y < rows.height; ++y)
                std::copy_n(static_cast<const Real*>(from) + y * raster_.block.width, cells.width,
                            rows_.begin() + y * rows.width + cells.x);
            });
}

void RowStream::hand_on_block_row() {
  constexpr std::int64_t cells_at_once = 1 << 17;
  const Rect first = blocks_[first_waited_for_];
  const std::int64_t width = raster_.grid.size.width;
  const std::int64_t step = raster_.bands.size() > 1 ? 1 : divide_up(cells_at_once, width);
  for (std::int64_t y = first.y; y < first.bottom(); y += step) {
    const Rect rows{0, y, width, std::min(step, first.bottom() - y)};
    rows_.resize(static_cast<std::size_t>(rows.area()));
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      context_.check_stop();
      for (auto index = first_waited_for_; index < first_absent_; ++index)
        copy_rows(index, band, rows);
      take_rows(band, y, rows_);
    }
  }
  for (; first_waited_for_ < first_absent_; ++first_waited_for_) {
    Waiting done = std::move(waiting_.extract(first_waited_for_).mapped());
    if (done.bytes.empty()) {
      spare_offsets_.push_back(done.offset);
    } else {
      spare_buffers_.push_back(std::move(done.bytes));
    }
  }
}

}  // namespace rasterproc
