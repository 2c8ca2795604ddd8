#include "reduce/cell_group.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

RP_VECTORISED bool has_nan(std::span<const double> values) {
  std::uint64_t count = 0;
  for (const double value : values) count += std::isnan(value) ? 1U : 0U;
  return count > 0;
}

}  // namespace

void CellGrouper::add_whole(std::uint32_t first_offset, std::uint32_t count) {
  const bool are_alike = areas_.empty() && weights_.empty();
  for (; !are_alike && count > 0; --count) add_part(first_offset++, 1);
  while (count > 0) {
    const auto taken =
        static_cast<std::uint32_t>(std::min<std::size_t>(count, whole_offsets_.size() - wholes_));
    std::iota(&whole_offsets_[wholes_], &whole_offsets_[wholes_] + taken, first_offset);
    first_offset += taken;
    count -= taken;
    wholes_ += taken;
    if (wholes_ == whole_offsets_.size()) flush_wholes();
  }
}

void CellGrouper::add_shares(std::uint32_t first_offset, std::span<const double> shares) {
  for (std::uint32_t i = 0; i < shares.size();) {
    const std::uint32_t first = i++;
    if (shares[first] == 1) {
      while (i < shares.size() && shares[i] == 1) ++i;
      add_whole(first_offset + first, i - first);
    } else if (shares[first] > 0) {
      add_part(first_offset + first, shares[first]);
    }
  }
}

void CellGrouper::add_part(std::uint32_t offset, double share) {
  const double area = areas_.empty() ? share : share * areas_[offset];
  part_offsets_[parts_] = offset;
  part_shares_[parts_] = share;
  part_areas_[parts_] = area;
  part_weights_[parts_] = weights_.empty() ? area : area * weights_[offset];
  if (++parts_ == part_offsets_.size()) flush_parts();
}

void CellGrouper::flush_wholes() {
  if (wholes_ > 0) take_({std::span(whole_offsets_).first(wholes_)});
  wholes_ = 0;
}

void CellGrouper::flush_parts() {
  if (parts_ > 0)
    take_({std::span(part_offsets_).first(parts_), std::span(part_shares_).first(parts_),
           std::span(part_areas_).first(parts_), std::span(part_weights_).first(parts_)});
  parts_ = 0;
}

void CellGrouper::flush() {
  flush_wholes();
  flush_parts();
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): zeroing the lists would double the time
ValidCells::ValidCells(const PlaneView& plane, const CellGroup& group)
    : shares(group.shares),
      areas(group.areas),
      weights(group.weights),
      are_floats(plane.precision == Precision::float32) {
  std::size_t count = 0;
  with_type(plane.precision, [&]<typename Real>(Real) {
    const auto* cells = static_cast<const Real*>(plane.data);
    for (const std::uint32_t offset : group.offsets) lists_[0][count++] = cells[offset];
    if (!has_nan(std::span(lists_[0]).first(count))) return;
    count =
        static_cast<std::size_t>(std::remove_if(lists_[0].data(), lists_[0].data() + count,
                                                [](double value) { return std::isnan(value); }) -
                                 lists_[0].data());
    if (shares.empty()) return;
    auto* list = &lists_[1];
    for (std::span<const double>* numbers : {&shares, &areas, &weights}) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < numbers->size(); ++i) {
        if (!std::isnan(cells[group.offsets[i]])) (*list)[kept++] = (*numbers)[i];
      }
      *numbers = std::span(*list++).first(kept);
    }
  });
  values = std::span(lists_[0]).first(count);
}

}  // namespace rasterproc
