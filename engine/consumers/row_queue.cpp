#include "consumers/row_queue.hpp"

#include "core/bytes.hpp"
#include "core/default_rounding.hpp"

#include <utility>

namespace rasterproc {

void RowQueue::finish_row() {
  TableRow* const last = std::exchange(unfinished_, nullptr);
  if (last == nullptr) return;
  if (!label_.empty()) last->fields.emplace(last->fields.begin() + label_place_, label_);
  filled_bytes_ += sizeof *last + last->fields.size() * sizeof(FieldValue) + last->shape.size();
}

void RowQueue::label_rows(std::size_t place, std::string text) {
  finish_row();
  label_place_ = static_cast<std::ptrdiff_t>(place);
  label_ = std::move(text);
}

TableRow& RowQueue::add() {
  constexpr std::size_t batch_bytes = mib;
  finish_row();
  if (filled_bytes_ >= batch_bytes) hand_over();
  if (filled_ == filling_.size()) filling_.emplace_back();
  TableRow& row = filling_[filled_++];
  row.fields.clear();
  row.shape.clear();
  if (row.shape.capacity() > 256) row.shape.shrink_to_fit();
  ++count_;
  unfinished_ = &row;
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
  finish_row();
  hand_over();
  writing_.get();
  writer_->close();
}

}  // namespace rasterproc
