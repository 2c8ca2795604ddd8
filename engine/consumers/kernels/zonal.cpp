//! rasterproc 1
//! about  Statistics of the cells in each zone, as a table.
//! input  band "Any values"
//! param  zones zones optional "Polygons, lines or points, or a raster or a step whose values are zones; by default the raster is one"
//! param  stat words = "count,mean,stddev,min,max" "Any of count, sum, area, volume, mean, stddev, min, max, range, variety, median, p90 and the like, mode and valid"
//! param  cells {fraction, centre, touched} = fraction "How much a cell counts for a polygon: the share that it covers, or all if it holds the centre, or touches it"
//! param  weights raster optional "A raster or a step that multiplies each cell's weight in a mean, a spread, a percentile or a mode"
//! ends_with table

#include "consumers/zone_consumer.hpp"
#include "core/fail.hpp"
#include "reduce/summary.hpp"

namespace rasterproc {
namespace {

/// Its results are the zone's area in the window, and then each plane's statistics.
class ZonalState final : public ZoneState {
 public:
  ZonalState(const SummaryRequest& request, std::vector<Summary> summaries, bool measures_area)
      : request_(request), summaries_(std::move(summaries)), measures_area_(measures_area) {}

  [[nodiscard]] std::unique_ptr<ZoneState> blank() const override {
    std::vector<Summary> blanks;
    std::ranges::transform(summaries_, std::back_inserter(blanks), &Summary::blank);
    return std::make_unique<ZonalState>(request_, std::move(blanks), measures_area_);
  }

  void add(std::span<const PlaneView> planes, const CellGroup& cells) override {
    for (std::size_t i = 0; i < planes.size(); ++i) summaries_[i].add({planes[i], cells}, request_);
    if (measures_area_) area_.add_copies(cells.areas, cells.offsets.size());
  }

  void sort() override { std::ranges::for_each(summaries_, &Summary::sort); }

  void merge(const ZoneState& more) override {
    const auto& other = static_cast<const ZonalState&>(more);
    area_ += other.area_;
    for (std::size_t i = 0; i < summaries_.size(); ++i) summaries_[i] += other.summaries_[i];
  }

  [[nodiscard]] std::uint64_t bytes() const override {
    std::uint64_t bytes = sizeof *this;
    for (const Summary& summary : summaries_) bytes += summary.bytes();
    return bytes;
  }

  void shrink() override { std::ranges::for_each(summaries_, &Summary::shrink); }

  bool end_pass() override {
    measures_area_ = false;
    return std::ranges::count_if(summaries_,
                                 [this](Summary& each) { return !each.end_pass(request_); }) == 0;
  }

  [[nodiscard]] std::vector<double> results() const override {
    std::vector<double> all{area_.value()};
    for (const Summary& summary : summaries_)
      std::ranges::copy(summary.results(request_), std::back_inserter(all));
    return all;
  }

  // Every part is given the first pass's area, which must count only once.
  void save(SavedState& state) override {
    (measures_area_ ? area_ : ExactSum()).save(state);
    for (Summary& summary : summaries_) summary.save(state);
  }

  void merge_saved(SavedState& state) override {
    area_ += ExactSum::load(state);
    for (Summary& summary : summaries_) summary += Summary::load(state);
  }

 private:
  const SummaryRequest& request_;
  std::vector<Summary> summaries_;
  bool measures_area_;
  ExactSum area_;
};

class Zonal final : public ZoneConsumer {
 public:
  Zonal(ConsumerSetup given, JobContext& context) : ZoneConsumer(std::move(given), context) {
    for (std::size_t plane = 0; plane < setup.taken().names.size(); ++plane) {
      for (const Statistic& statistic : shown_) {
        using enum Statistic::Kind;
        const bool is_a_cell =
            statistic.kind == min || statistic.kind == max || statistic.kind == mode;
        const bool is_whole =
            statistic.kind == variety ||
            (is_a_cell && column_type_of(setup.value(plane)) == ColumnType::integer);
        types_.push_back(is_whole ? ColumnType::integer : ColumnType::real);
        add_column(column_for(plane, statistic.name()), types_.back());
      }
    }
    if (!request_.has(Statistic::Kind::count))
      request_.statistics.push_back({Statistic::Kind::count});
  }

  [[nodiscard]] std::unique_ptr<ZoneState> new_state() const override {
    return std::make_unique<ZonalState>(
        request_, std::vector(setup.output.layers * setup.taken().names.size(), Summary(request_)),
        request_.has(Statistic::Kind::valid));
  }

  [[nodiscard]] bool add_rows(double key, std::span<const double> results,
                              const NewRow& new_row) const override {
    const double whole_area = results[0] / zones().share_in_window(key);
    auto result = results.begin() + 1;
    bool has_cells = false;
    for (std::size_t layer = 0; layer < setup.output.layers; ++layer) {
      std::vector<FieldValue>& fields = new_row();
      add_layer_fields(layer, fields);
      auto type = types_.begin();
      for (std::size_t plane = 0; plane < setup.taken().names.size(); ++plane) {
        for (std::size_t i = 0; i < request_.statistics.size(); ++i, ++result) {
          const Statistic::Kind kind = request_.statistics[i].kind;
          has_cells = has_cells || (kind == Statistic::Kind::count && *result > 0);
          if (i < shown_.size())
            fields.push_back(number_field(
                in_final_unit(kind, *result, whole_area, setup.value(plane, layer).measure),
                *type++));
        }
      }
    }
    return has_cells;
  }

 private:
  [[nodiscard]] double in_final_unit(Statistic::Kind kind, double result, double whole_area,
                                     const Measure& measure) const {
    if (kind == Statistic::Kind::valid) return result > 0 ? std::min(result / whole_area, 1.0) : 0;
    if (kind == Statistic::Kind::area) return result * setup.metric.unit_square_metres();
    if (kind != Statistic::Kind::volume) return result;
    const bool is_implied = measure.unit.empty() && measure.implied_metres > 0;
    return result * setup.metric.unit_square_metres() *
           metres_per_unit(measure.unit).value_or(is_implied ? measure.implied_metres : 1);
  }

  std::vector<Statistic> shown_ = with_error_prefix(ErrorKind::usage, "stat", [this] {
    return parse_statistics(setup.kernel().texts.at("stat"));
  });
  SummaryRequest request_{shown_};  ///< With a count at the end, unless that is shown.
  std::vector<ColumnType> types_;
};

}  // namespace

std::unique_ptr<const Consumer> open_zonal(ConsumerSetup setup, JobContext& context) {
  return std::make_unique<Zonal>(std::move(setup), context);
}

}  // namespace rasterproc
