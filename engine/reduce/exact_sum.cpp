#include "reduce/exact_sum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

/// The sum of the leading digits of some terms, and the greatest magnitude of what is left of any.
struct Extraction {
  double sum = 0;
  double most_left = 0;
};

/// Takes from each term the digits that it keeps when it is added to `anchor`, a power of two so
/// far above all terms that those add up exactly (Rump, Ogita and Oishi 2008,
/// doi:10.1137/050645671).
RP_VECTORISED Extraction extract_leading_digits(std::span<double> terms, double anchor) {
  constexpr std::size_t width = 16;
  std::array<double, width> sums{};
  std::array<double, width> most{};
  const auto extract = [&](double& term, std::size_t lane) {
    const double leading = (anchor + term) - anchor;
    term -= leading;
    sums[lane] += leading;
    most[lane] = std::abs(term) > most[lane] ? std::abs(term) : most[lane];
  };
  std::size_t i = 0;
  for (; i + width <= terms.size(); i += width) {
    for (std::size_t lane = 0; lane < width; ++lane) extract(terms[i + lane], lane);
  }
  for (; i < terms.size(); ++i) extract(terms[i], i % width);
  return {std::accumulate(sums.begin(), sums.end(), 0.0), std::ranges::max(most)};
}

/// The highest of the terms' exponents, as the power of two that has it. Infinity if one is NaN.
RP_VECTORISED double leading_power(std::span<const double> terms) {
  constexpr std::int64_t exponent_bits = std::int64_t{0x7FF} << 52;
  std::int64_t most = 0;
  for (const double term : terms)
    most = std::max(most, std::bit_cast<std::int64_t>(term) & exponent_bits);
  return std::bit_cast<double>(most);
}

}  // namespace

void ExactSum::add(double term) {
  std::size_t kept = 0;
  for (const double part : parts_) {
    const double sum = term + part;
    const double error =
        std::abs(term) < std::abs(part) ? term - (sum - part) : part - (sum - term);
    if (error != 0) parts_[kept++] = error;
    term = sum;
  }
  parts_.resize(std::isfinite(term) ? kept : 0);
  if (term != 0) parts_.push_back(std::isfinite(term) ? term : NAN);
}

// Terms that are all below the least normal double, about 1e-308, are added one by one.
void ExactSum::add_all(std::span<double> terms) {
  for (double power = leading_power(terms); power > 0 && power < 0x1p1000;) {
    const Extraction taken = extract_leading_digits(terms, power * 4 * most_terms);
    add(taken.sum);
    if (taken.most_left == 0) return;
    power = leading_power({&taken.most_left, 1});
  }
  for (const double term : terms) {
    if (term != 0) add(term);
  }
}

void ExactSum::add_copies(std::span<const double> terms, std::size_t count) {
  if (terms.empty()) return add(static_cast<double>(count));
  std::array<double, most_terms> copies;
  std::ranges::copy(terms, copies.begin());
  add_all({copies.data(), terms.size()});
}

void ExactSum::operator+=(const ExactSum& more) {
  for (const double part : more.parts_) add(part);
}

ExactSum ExactSum::times(double factor) const {
  ExactSum product;
  for (const double part : parts_) {
    product.add(part * factor);
    product.add(std::fma(part, factor, -(part * factor)));
  }
  return product;
}

double ExactSum::value() const {
  double sum = 0;
  for (std::size_t i = parts_.size(); i-- > 0;) {
    const double before = sum;
    sum += parts_[i];
    const double error = parts_[i] - (sum - before);
    if (error == 0) continue;
    // What looks like a tie is none if a smaller part lies on the same side.
    const bool leans = i > 0 && (parts_[i - 1] < 0) == (error < 0);
    return leans && (sum + 2 * error) - sum == 2 * error ? sum + 2 * error : sum;
  }
  return sum;
}

// The parts depend on the order of the terms, and the successive roundings do not.
void ExactSum::save(SavedState& state) const {
  std::vector<double> roundings;
  for (ExactSum rest = *this;
       !rest.parts_.empty() && (roundings.empty() || !std::isnan(roundings[0]));)
    rest.add(-roundings.emplace_back(rest.value()));
  state.put(roundings.size());
  for (const double part : roundings) state.put_real(part);
}

ExactSum ExactSum::load(SavedState& state) {
  ExactSum sum;
  for (std::size_t left = state.take_count(); left > 0; --left) sum.add(state.take_real());
  return sum;
}

}  // namespace rasterproc
