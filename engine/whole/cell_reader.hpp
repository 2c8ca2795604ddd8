// Reading stores cell by cell, as a walk along a path does.
#pragma once

#include <list>
#include <unordered_map>

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// The side of the squares into which a SquareCache cuts a raster, whatever the tiles.
constexpr Size cached_square{512, 512};
constexpr auto cached_square_cells =
    static_cast<std::size_t>(cached_square.width * cached_square.height);

/// Something for each square of a raster, of which it keeps those that were used last. For one
/// thread.
template <typename Square>
class SquareCache {
 public:
  SquareCache(Size raster, std::size_t capacity, std::function<Square(const Rect&)> make)
      : squares_(whole(raster), cached_square),
        capacity_(std::max<std::size_t>(capacity, 4)),
        make_(std::move(make)) {}

  /// The cells and the object of the square that holds a cell. They last until the next call.
  const std::pair<Rect, Square>& at(Point cell) {
    if (!recent_.empty() && holds(recent_.front().first, cell)) return recent_.front();
    const std::int64_t index = squares_.index_at(cell);
    if (places_.contains(index)) {
      recent_.splice(recent_.begin(), recent_, places_[index]);
      return recent_.front();
    }
    if (recent_.size() == capacity_) {
      places_.erase(squares_.index_at({recent_.back().first.x, recent_.back().first.y}));
      recent_.pop_back();
    }
    recent_.emplace_front(squares_[index], make_(squares_[index]));
    places_[index] = recent_.begin();
    return recent_.front();
  }

 private:
  BlockGrid squares_;
  std::size_t capacity_;
  std::function<Square(const Rect&)> make_;
  std::list<std::pair<Rect, Square>> recent_;
  std::unordered_map<std::int64_t, typename decltype(recent_)::iterator> places_;
};

/// Gives any cell of a store, as a byte or a double. For one thread.
template <typename T>
class CellReader {
 public:
  CellReader(const Store& store, bool wraps, std::uint64_t allowance_bytes)
      : size_(store.blocks().region().size()),
        wraps_(wraps),
        squares_(size_, allowance_bytes / (cached_square_cells * sizeof(T)),
                 [&store](const Rect& cells) {
                   HostPlane<T> values(cells.size());
                   store.read(values.of(cells));
                   return values;
                 }) {}

  /// Beyond the raster's edges a cell is missing, and beyond its seam the columns repeat.
  T operator()(Point cell) {
    if (wraps_) cell.x = modulo(cell.x, size_.width);
    if (!holds(whole(size_), cell)) return static_cast<T>(missing_in(pixel_type_of<T>()));
    const auto& [cells, values] = squares_.at(cell);
    return values[(cell.y - cells.y) * cells.width + cell.x - cells.x];
  }

 private:
  Size size_;
  bool wraps_;
  SquareCache<HostPlane<T>> squares_;
};

}  // namespace rasterproc::operations
