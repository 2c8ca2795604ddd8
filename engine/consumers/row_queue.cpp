#include "consumers/row_queue.hpp"

#include "core/bytes.hpp"
#include "core/default_rounding.hpp"

#include <utility>

namespace rasterproc {

TableRow& RowQueue::add() {
  constexpr std::size_t batch_bytes = mib;
  if (filled_ > 0) {
    const TableRow& last = filling_[filled_ - 1];
    filled_bytes_ += sizeof last + last.fields.size() * sizeof(FieldValue) + last.shape.size();
  }
  if (filled_bytes_ >= batch_bytes) hand_over();
  if (filled_ == filling_.size()) filling_.emplace_back();
  TableRow& row = filling_[filled_++];
  row.fields.clear();
  row.shape.clear();
  if (row.shape.capacity() > 256) row.shape.shrink_to_fit();
  ++count_;
  return row;
}

void RowQueue::hand_over() {
  if (writing_.valid()) writing_.get();
  filling_.swap(written_);
  filled_bytes_ = 0;
  const auto write = [this, rows = std::span(written_).first(std::exchange(filled_, 0))] {
    const DefaultRounding rounding;
    writer_->write(rows);
  };
  writing_ = std::async(has_own_thread_ ? std::launch::async : std::launch::deferred, write);
}

void RowQueue::close() {
  hand_over();
  writing_.get();
  writer_->close();
}

}  // namespace rasterproc
