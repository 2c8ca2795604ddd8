//! rasterproc 1
//! about  The area of each class in each zone, or of each change from one class to another, as a table.
//! input  band "Classes, or with a bin width any values"
//! param  zones zones optional "Polygons, lines or points, or a raster or a step whose values are zones; by default the raster is one"
//! param  cells {fraction, centre, touched} = fraction "How much a cell counts for a polygon: the share that it covers, or all if it holds the centre, or touches it"
//! param  bin_width float in (0, inf) optional "Count values in bins this wide, from 0"
//! ends_with table

#include <unordered_map>

#include "consumers/zone_consumer.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "reduce/tallies.hpp"

namespace rasterproc {
namespace {

/// A layer's number, and then a class or a bin's number for each value.
using Combination = std::vector<double>;

struct HashCombination {
  std::size_t operator()(const Combination& numbers) const {
    std::uint64_t hash = 0;
    for (const double number : numbers)
      hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15, 17);
    return hash;
  }
};

/// Its results are, for each combination in rising order, that and its count and area.
class ClassCounts final : public ZoneState {
 public:
  /// `bin_width` is NaN for whole numbers.
  ClassCounts(std::size_t values, double bin_width) : values_(values), bin_width_(bin_width) {}

  [[nodiscard]] std::unique_ptr<ZoneState> blank() const override {
    return std::make_unique<ClassCounts>(values_, bin_width_);
  }

  void add(std::span<const PlaneView> planes, const CellGroup& cells) override {
    with_type(planes[0].precision, [&]<typename Real>(Real) {
      for (std::size_t layer = 0; layer * values_ < planes.size(); ++layer)
        add_layer<Real>(layer, planes.subspan(layer * values_, values_), cells);
    });
  }

  void merge(const ZoneState& more) override {
    for (const auto& [combination, amount] : static_cast<const ClassCounts&>(more).amounts_)
      amounts_[combination] += amount;
  }

  [[nodiscard]] std::uint64_t bytes() const override {
    return sizeof *this + amounts_.size() * (112 + 8 * values_);
  }

  [[nodiscard]] std::vector<double> results() const override {
    std::vector<double> all;
    for (const auto& [combination, amount] : std::map(amounts_.begin(), amounts_.end())) {
      all.insert(all.end(), combination.begin(), combination.end());
      all.insert(all.end(), {amount.count.value(), amount.area.value()});
    }
    return all;
  }

  void save(SavedState& state) override {
    state.put(amounts_.size());
    for (const auto& [combination, amount] : amounts_) {
      for (const double number : combination) state.put_real(number);
      amount.count.save(state);
      amount.area.save(state);
    }
  }

  void merge_saved(SavedState& state) override {
    Combination combination(1 + values_);
    for (std::size_t left = state.take_count(); left > 0; --left) {
      for (double& number : combination) number = state.take_real();
      amounts_[combination] += {Weight::load(state), Weight::load(state)};
    }
  }

 private:
  struct Amount {
    Weight count;
    Weight area;

    void operator+=(const Amount& more) {
      count += more.count;
      area += more.area;
    }
  };

  /// A cell that holds a bin's bound as nearly as its type can, as 0.7 does, is in that bin.
  template <typename Real>
  [[nodiscard]] double class_of(Real value) const {
    if (std::isnan(bin_width_)) {
      if (value == std::floor(value) || std::isnan(value)) return value + 0.0;
      fail(ErrorKind::usage,
           "tabulate counts whole numbers, and a cell is {}; give the parameter 'bin_width'",
           value);
    }
    const double bins = value / bin_width_;
    return std::floor(bins + std::abs(bins) * std::numeric_limits<Real>::epsilon()) + 0.0;
  }

  // Neighbours are mostly alike, so a run of them takes one search.
  template <typename Real>
  void add_layer(std::size_t layer, std::span<const PlaneView> planes, const CellGroup& cells) {
    const auto cell = [&](std::size_t plane, std::size_t i) {
      return static_cast<const Real*>(planes[plane].data)[cells.offsets[i]];
    };
    const auto is_alike = [&](std::size_t i, std::size_t other) {
      std::size_t plane = 0;
      while (plane < values_ && cell(plane, i) == cell(plane, other)) ++plane;
      return plane == values_;
    };
    Combination combination(1 + values_, static_cast<double>(layer));
    for (std::size_t first = 0, end = 1; first < cells.offsets.size(); first = end++) {
      if (!is_alike(first, first)) continue;
      while (end < cells.offsets.size() && is_alike(first, end)) ++end;
      for (std::size_t plane = 0; plane < values_; ++plane)
        combination[1 + plane] = class_of(cell(plane, first));
      Amount& amount = amounts_[combination];
      if (cells.shares.empty()) amount += {{end - first}, {end - first}};
      for (std::size_t i = first; !cells.shares.empty() && i < end; ++i)
        amount += {Weight::of(cells.shares[i]), Weight::of(cells.areas[i])};
    }
  }

  std::size_t values_;
  double bin_width_;
  std::unordered_map<Combination, Amount, HashCombination> amounts_;
};

class Tabulate final : public ZoneConsumer {
 public:
  Tabulate(ConsumerSetup given, JobContext& context) : ZoneConsumer(std::move(given), context) {
    for (std::size_t plane = 0; plane < values_; ++plane) add_value_columns(plane, type_);
    for (const char* name : {"count", "area", "share"}) add_column(name, ColumnType::real);
  }

  [[nodiscard]] std::unique_ptr<ZoneState> new_state() const override {
    return std::make_unique<ClassCounts>(values_, bin_width_);
  }

  [[nodiscard]] bool add_rows(double /*key*/, std::span<const double> results,
                              const NewRow& new_row) const override {
    const std::size_t width = values_ + 3;
    std::vector<ExactSum> areas(setup.output.layers);
    for (std::size_t i = 0; i < results.size(); i += width)
      areas[static_cast<std::size_t>(results[i])].add(results[i + width - 1]);
    for (std::size_t i = 0; i < results.size(); i += width) {
      const auto layer = static_cast<std::size_t>(results[i]);
      const double area = results[i + width - 1];
      std::vector<FieldValue>& fields = new_row();
      add_layer_fields(layer, fields);
      for (std::size_t plane = 0; plane < values_; ++plane) {
        const double number = results[i + 1 + plane];
        add_value_fields(
            plane, layer,
            std::isnan(bin_width_) ? number : without_rounding_noise(number * bin_width_), type_,
            fields);
      }
      for (const double number : {results[i + width - 2], area * setup.metric.unit_square_metres(),
                                  area / areas[layer].value()})
        fields.push_back(number_field(number));
    }
    return !results.empty();
  }

 private:
  std::size_t values_ = setup.taken().names.size();
  double bin_width_ = setup.kernel().values.at("bin_width");
  ColumnType type_ = std::isnan(bin_width_) ? ColumnType::integer : ColumnType::real;
};

}  // namespace

std::unique_ptr<const Consumer> open_tabulate(ConsumerSetup setup, JobContext& context) {
  return std::make_unique<Tabulate>(std::move(setup), context);
}

}  // namespace rasterproc
