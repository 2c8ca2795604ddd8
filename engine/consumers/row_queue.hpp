#pragma once

#include <future>

#include "io/vector/table_rows.hpp"

namespace rasterproc {

/// Gathers rows into batches for a writer, which may take each on a thread of its own while the
/// next is made. For one thread at a time.
class RowQueue {
 public:
  RowQueue(std::unique_ptr<TableWriter> writer, bool has_own_thread)
      : writer_(std::move(writer)), has_own_thread_(has_own_thread) {}

  [[nodiscard]] bool takes_shapes() const { return writer_->takes_shapes(); }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Puts that text into each row that is added from now on, as its field at that place.
  void label_rows(std::size_t place, std::string text);
  /// An empty row to fill before the next call.
  TableRow& add();
  void close();

 private:
  void finish_row();
  void hand_over();

  std::unique_ptr<TableWriter> writer_;
  bool has_own_thread_;
  std::vector<TableRow> filling_;
  std::vector<TableRow> written_;
  std::size_t filled_ = 0;
  std::size_t filled_bytes_ = 0;
  std::int64_t count_ = 0;
  std::ptrdiff_t label_place_ = 0;
  std::string label_;
  TableRow* unfinished_ = nullptr;
  std::future<void> writing_;  ///< It is last, so that its destructor waits before the others run.
};

}  // namespace rasterproc
