#include "device/slots/slot.hpp"

#include <cmath>
#include <cstring>

#include "core/rect.hpp"

namespace rasterproc {

CellSizeTable::CellSizeTable(Allocator& allocator, Precision precision, std::int64_t rows)
    : precision_(precision),
      wanted_(static_cast<std::size_t>(rows)),
      packed_(allocator, CL_MEM_READ_ONLY, wanted_.size() * 2 * size_of(precision)) {}

void CellSizeTable::upload(const cl::CommandQueue& queue, Events& done) {
  if (wanted_ == sent_) return;
  sent_ = wanted_;
  with_type(precision_, [this]<typename Real>(Real) {
    for (std::size_t row = 0; row < sent_.size(); ++row) {
      const std::array pair{static_cast<Real>(sent_[row].x), static_cast<Real>(sent_[row].y)};
      std::memcpy(&packed_.host[row * sizeof pair], pair.data(), sizeof pair);
    }
  });
  packed_.upload(queue, done);
}

void WorkMap::sample(const PlaneView& plane) {
  const Rect& cells = plane.cells;
  samples_ = {divide_up(cells.width, step.width), divide_up(cells.height, step.height)};
  present_.clear();
  with_type(plane.precision, [&]<typename Real>(Real) {
    for (std::int64_t y = cells.y; y < cells.bottom(); y += step.height) {
      for (std::int64_t x = cells.x; x < cells.right(); x += step.width) {
        const Real middle = *plane.at<Real>(x + std::min(step.width, cells.right() - x) / 2,
                                            y + std::min(step.height, cells.bottom() - y) / 2);
        present_.push_back(std::isnan(middle) ? 0 : 1);
      }
    }
  });
}

std::int64_t WorkMap::count(const Rect& area) const {
  std::int64_t cells = 0;
  for (std::int64_t row = area.y / step.height; row * step.height < area.bottom(); ++row) {
    for (std::int64_t column = area.x / step.width; column * step.width < area.right(); ++column) {
      if (present_[static_cast<std::size_t>(row * samples_.width + column)] == 0) continue;
      cells += intersection(area, {column * step.width, row * step.height, step.width, step.height})
                   .area();
    }
  }
  return cells;
}

}  // namespace rasterproc
