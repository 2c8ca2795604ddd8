#include "reduce/summary.hpp"

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

using TermList = std::array<double, ExactSum::most_terms>;
using Numbers = std::span<const double>;

RP_VECTORISED void multiply_lists(Numbers a, Numbers b, double* products) {
  for (std::size_t i = 0; i < a.size(); ++i) products[i] = a[i] * b[i];
}

RP_VECTORISED void multiply_exactly(Numbers a, Numbers b, double* products, double* errors) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    products[i] = a[i] * b[i];
    errors[i] = product_error(a[i], b[i], products[i]);
  }
}

void add_products(Numbers factors, Numbers values, ExactSum& sum) {
  if (factors.empty()) return sum.add_copies(values, values.size());
  TermList terms;
  multiply_lists(factors, values, terms.data());
  sum.add_all({terms.data(), values.size()});
}

/// The variance is a small difference of these two sums, so their terms keep what rounding takes.
void add_with_squares(const ValidCells& cells, ExactSum& firsts, ExactSum& squares) {
  const Numbers values = cells.values;
  const auto all = [&](TermList& terms) { return std::span(terms).first(values.size()); };
  TermList products;
  TermList errors;
  TermList second;
  TermList second_errors;
  if (cells.weights.empty()) {
    firsts.add_copies(values, values.size());
    if (cells.are_floats) return add_products(values, values, squares);
    multiply_exactly(values, values, second.data(), second_errors.data());
  } else {
    multiply_exactly(cells.weights, values, products.data(), errors.data());
    multiply_exactly(all(products), values, second.data(), second_errors.data());
    for (std::size_t i = 0; i < values.size(); ++i) second_errors[i] += errors[i] * values[i];
    firsts.add_all(all(products));
    firsts.add_all(all(errors));
  }
  squares.add_all(all(second));
  squares.add_all(all(second_errors));
}

/// Keys can be compared in vectors, which doubles cannot without a promise about NaN.
RP_VECTORISED std::pair<double, double> extremes_of(Numbers values) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();
  for (const double value : values) {
    const auto key = static_cast<std::int64_t>(key_of(value) ^ sign);
    least = std::min(least, key);
    most = std::max(most, key);
  }
  return {value_of_key(static_cast<std::uint64_t>(least) ^ sign),
          value_of_key(static_cast<std::uint64_t>(most) ^ sign)};
}

/// Each percentile has two marks, which lie in the cells on either side of it.
std::vector<double> marks_of(const SummaryRequest& request, double total) {
  constexpr double rounding = 1e-13;
  std::vector<double> marks;
  for (const auto& [kind, percent] : request.statistics) {
    if (kind != Statistic::Kind::percentile) continue;
    const double mark = request.interpolates ? std::floor((total - 1) * (percent / 100)) + 1
                                             : total * percent / 100;
    const double margin = request.interpolates ? 0.5 : total * rounding;
    marks.insert(marks.end(), {mark - margin, mark + margin});
  }
  return marks;
}

}  // namespace

Summary::Summary(const SummaryRequest& request) {
  using enum Statistic::Kind;
  if (request.has(percentile)) ranks_.emplace();
  if (request.has(mode) || request.has(variety)) census_.emplace();
}

Summary Summary::blank() const {
  Summary empty;
  empty.is_first_pass_ = is_first_pass_;
  if (ranks_) empty.ranks_ = ranks_->blank();
  if (census_) empty.census_ = census_->blank();
  return empty;
}

void Summary::add(const ValidCells& cells, const SummaryRequest& request) {
  if (cells.values.empty()) return;
  if (is_first_pass_) add_moments(cells, request);
  if (ranks_) ranks_->add(cells.values, cells.weights);
  if (census_) census_->add(cells.values, cells.weights);
}

void Summary::add_moments(const ValidCells& cells, const SummaryRequest& request) {
  using Kind = Statistic::Kind;
  const std::size_t count = cells.values.size();
  const auto [lowest, highest] = extremes_of(cells.values);
  lowest_ = std::min(lowest_, lowest);
  highest_ = std::max(highest_, highest);
  if (request.has(Kind::count)) sums_[shares].add_copies(cells.shares, count);
  if (request.has(Kind::sum)) add_products(cells.shares, cells.values, sums_[shared_values]);
  if (request.has(Kind::area) || request.has(Kind::valid))
    sums_[areas].add_copies(cells.areas, count);
  if (request.has(Kind::volume)) add_products(cells.areas, cells.values, sums_[volumes]);
  if (!request.has(Kind::mean) && !request.has(Kind::stddev)) return;
  sums_[weights].add_copies(cells.weights, count);
  if (request.has(Kind::stddev)) {
    add_with_squares(cells, sums_[weighted_values], sums_[weighted_squares]);
  } else {
    add_products(cells.weights, cells.values, sums_[weighted_values]);
  }
}

void Summary::sort() {
  if (ranks_) ranks_->sort();
  if (census_) census_->sort();
}

void Summary::operator+=(const Summary& more) {
  lowest_ = std::min(lowest_, more.lowest_);
  highest_ = std::max(highest_, more.highest_);
  for (std::size_t i = 0; i < sums; ++i) sums_[i] += more.sums_[i];
  if (ranks_ && more.ranks_) *ranks_ += *more.ranks_;
  if (census_ && more.census_) *census_ += *more.census_;
}

std::uint64_t Summary::bytes() const {
  constexpr std::uint64_t of_sums = 160;  // a few parts for each that is in use
  return sizeof(Summary) + of_sums + (ranks_ ? ranks_->bytes() : 0) +
         (census_ ? census_->bytes() : 0);
}

void Summary::shrink() {
  if (ranks_) ranks_->shrink();
  if (census_) census_->shrink();
}

bool Summary::end_pass(const SummaryRequest& request) {
  is_first_pass_ = false;
  const bool has_ranks =
      !ranks_ || ranks_->end_pass([&](double total) { return marks_of(request, total); });
  return (!census_ || census_->end_pass()) && has_ranks;
}

// With any number m, the sum of w (x - m)^2 follows exactly from the three sums.
double Summary::standard_deviation() const {
  const double total = sums_[weights].value();
  const double mean = sums_[weighted_values].value() / total;
  ExactSum offsets = sums_[weights].times(-mean);
  offsets += sums_[weighted_values];
  ExactSum squares = sums_[weighted_squares];
  squares += sums_[weighted_values].times(-mean);
  squares += offsets.times(-mean);
  const double offset = offsets.value() / total;
  const double variance = squares.value() / total - offset * offset;
  return variance < 0 || (lowest_ == highest_ && total > 0) ? 0 : std::sqrt(variance);
}

double Summary::percentile(double percent, std::size_t first_mark, bool interpolates) const {
  const RankSearch& ranks = ranks_.value();
  const double rank = (ranks.total() - 1) * (percent / 100);
  return std::lerp(ranks.value(first_mark), ranks.value(first_mark + 1),
                   interpolates ? rank - std::floor(rank) : 0.5);
}

std::vector<double> Summary::results(const SummaryRequest& request) const {
  std::size_t marks = 0;
  const auto result = [&](const Statistic& statistic) -> double {
    using Kind = Statistic::Kind;
    if (statistic.kind == Kind::count) return sums_[shares].value();
    if (statistic.kind == Kind::area || statistic.kind == Kind::valid) return sums_[areas].value();
    if (lowest_ > highest_) return NAN;
    switch (statistic.kind) {
      case Kind::sum:
        return sums_[shared_values].value();
      case Kind::volume:
        return sums_[volumes].value();
      case Kind::mean:
        return std::clamp(sums_[weighted_values].value() / sums_[weights].value(), lowest_,
                          highest_);
      case Kind::stddev:
        return standard_deviation();
      case Kind::min:
        return lowest_;
      case Kind::max:
        return highest_;
      case Kind::range:
        return highest_ - lowest_;
      case Kind::variety:
        return census_.value().variety();
      case Kind::mode:
        return census_.value().mode();
      default:
        return percentile(statistic.percent, 2 * marks++, request.interpolates);
    }
  };
  std::vector<double> all;
  all.reserve(request.statistics.size());
  for (const Statistic& statistic : request.statistics) all.push_back(result(statistic));
  return all;
}

void Summary::save(SavedState& state) {
  state.put_real(lowest_);
  state.put_real(highest_);
  for (const ExactSum& sum : sums_) (is_first_pass_ ? sum : ExactSum()).save(state);
  state.put(ranks_ ? 1 : 0);
  if (ranks_) ranks_->save(state);
  state.put(census_ ? 1 : 0);
  if (census_) census_->save(state);
}

Summary Summary::load(SavedState& state) {
  Summary loaded;
  loaded.lowest_ = state.take_real();
  loaded.highest_ = state.take_real();
  for (ExactSum& sum : loaded.sums_) sum = ExactSum::load(state);
  if (state.take() != 0) loaded.ranks_ = RankSearch::load(state);
  if (state.take() != 0) loaded.census_ = Census::load(state);
  return loaded;
}

}  // namespace rasterproc
