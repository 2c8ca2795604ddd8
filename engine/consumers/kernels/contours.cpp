//! rasterproc 1
//! about  Contour lines, as features.
//! input  band "Elevation, or any values"
//! param  interval float in (0, inf) optional "The step from one level to the next"
//! param  offset float = 0 "A level, from which the interval counts"
//! param  levels list excludes interval, offset "The levels themselves"
//! require interval > 0 || levels_width > 0 "give the parameter 'interval', or 'levels'"
//! require levels_width <= 10000 "there may be 10,000 levels at most"
//! ends_with features

#include <algorithm>

#include "consumers/consumer.hpp"
#include "consumers/wkb.hpp"
#include "core/fail.hpp"
#include "trace/contour_tracer.hpp"
#include "trace/row_stream.hpp"

namespace rasterproc {
namespace {

constexpr int most_contour_levels = 10'000;

class ContourStream final : public RowStream {
 public:
  ContourStream(const ConsumerSetup& setup, ConsumerRun run)
      : RowStream(std::move(run.raster), setup.allowance_bytes / 2, setup.folder, run.context),
        kernel_(setup.kernel()),
        rows_(*run.rows),
        context_(run.context),
        wkb_(setup.grid, run.corner),
        strands_(setup.allowance_bytes / 2, setup.folder) {}

  bool next_pass() override {
    if (tracer_) tracer_->finish();
    if (rows_.count() == 0 && lowest_ <= highest_)
      context_.warn("there is no contour, since no level lies between {:.7g} and {:.7g}", lowest_,
                    highest_);
    return false;
  }

 private:
  /// With an interval, all the levels that could lie within the limit of a value.
  [[nodiscard]] std::vector<double> levels_round(double value) const {
    std::vector<double> levels;
    if (std::isnan(interval_))
      levels = std::ranges::find(kernel_.tables, "levels", &BoundKernel::Table::name)->values;
    const double offset = kernel_.values.at("offset");
    const double middle = std::round((value - offset) / interval_);
    for (int step = -most_contour_levels - 2;
         !std::isnan(interval_) && step <= most_contour_levels + 2; ++step)
      levels.push_back(
          without_rounding_noise(offset + without_rounding_noise((middle + step) * interval_)));
    std::ranges::sort(levels);
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    return levels;
  }

  void take_rows(std::size_t /*band*/, std::int64_t first, std::span<const double> cells) override {
    for (const double value : cells) {
      lowest_ = value < lowest_ ? value : lowest_;
      highest_ = value > highest_ ? value : highest_;
    }
    if ((highest_ - lowest_) / interval_ > most_contour_levels)
      fail(
          ErrorKind::usage,
          "the values reach from {:.7g} to {:.7g} at least, which is over {} levels; give a larger "
          "interval, or `--src-nodata` if one of those stands for missing cells",
          lowest_, highest_, most_contour_levels);
    if (lowest_ > highest_) return;
    const auto width = static_cast<std::size_t>(raster().grid.size.width);
    if (!tracer_) {
      tracer_.emplace(raster().grid.size.width, first, levels_round(lowest_), wkb_.is_mirrored(),
                      strands_, [this](double level, std::span<const Position> line) {
                        TableRow& row = rows_.add();
                        row.fields.emplace_back(level);
                        wkb_.add_line(line, row.shape);
                      });
    }
    for (; !cells.empty(); cells = cells.subspan(width)) tracer_->add_row(cells.first(width));
    strands_.release_pages();
  }

  const BoundKernel& kernel_;
  double interval_ = kernel_.values.at("interval");
  RowQueue& rows_;
  JobContext& context_;
  WkbWriter wkb_;
  ContourTracer::Lines strands_;
  std::optional<ContourTracer> tracer_;  ///< It begins with the first valid cell.
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
};

class Contours final : public Consumer {
 public:
  explicit Contours(ConsumerSetup given) : Consumer(std::move(given)) {
    refuse_several_values();
    layout_ = {{{"level"}}, ShapeType::line, setup.grid.crs, true};
  }

  [[nodiscard]] std::unique_ptr<Destination> start(ConsumerRun run) const override {
    return std::make_unique<ContourStream>(setup, std::move(run));
  }
};

}  // namespace

std::unique_ptr<const Consumer> open_contours(ConsumerSetup setup, JobContext& /*context*/) {
  return std::make_unique<Contours>(std::move(setup));
}

}  // namespace rasterproc
