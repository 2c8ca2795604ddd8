#pragma once

#include "consumers/consumer.hpp"
#include "trace/polygon_tracer.hpp"
#include "trace/row_stream.hpp"

namespace rasterproc {

/// Outlines the regions of a consumer's one value. Their areas are in the unit of its metric.
class PolygonStream : public RowStream {
 public:
  PolygonStream(const ConsumerSetup& setup, ConsumerRun run, bool joins_at_corners,
                PolygonTracer::TakeRegion take)
      : RowStream(std::move(run.raster), setup.allowance_bytes / 2, setup.folder, run.context),
        metric_(setup.metric),
        corner_(run.corner),
        outlines_(setup.allowance_bytes / 2, setup.folder),
        tracer_(raster().grid.size.width, joins_at_corners, outlines_, std::move(take)) {}

  bool next_pass() override {
    tracer_.finish();
    return false;
  }

 private:
  void take_rows(std::size_t /*band*/, std::int64_t first, std::span<const double> cells) override {
    const std::int64_t width = raster().grid.size.width;
    areas_.resize(metric_.is_uniform() ? 0 : cells.size());
    if (!areas_.empty())
      metric_.fill_areas({corner_.x, corner_.y + first, width, std::ssize(cells) / width}, areas_,
                         width);
    const auto count = static_cast<std::size_t>(width);
    for (std::size_t start = 0; start < cells.size(); start += count)
      tracer_.add_row(cells.subspan(start, count),
                      areas_.empty() ? std::span(areas_) : std::span(areas_).subspan(start, count));
    outlines_.release_pages();
  }

  const GroundMetric& metric_;
  Point corner_;
  Outlines outlines_;
  PolygonTracer tracer_;
  std::vector<double> areas_;
};

}  // namespace rasterproc
