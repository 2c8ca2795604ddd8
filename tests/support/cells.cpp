#include "support/cells.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace rasterproc::test {

Cells::Cells(Size size, const Formula& formula) : size(size) {
  for (std::int64_t y = 0; y < size.height; ++y) {
    for (std::int64_t x = 0; x < size.width; ++x) values.push_back(formula(x, y));
  }
}

double Cells::at(std::int64_t x, std::int64_t y, Edge edge) const {
  const auto bring_inside = [edge](std::int64_t& at, std::int64_t length) {
    if (edge == Edge::nodata) return at >= 0 && at < length;
    if (edge == Edge::clamp || length == 1) at = std::clamp<std::int64_t>(at, 0, length - 1);
    while (at < 0 || at >= length) at = at < 0 ? -at : 2 * (length - 1) - at;
    return true;
  };
  if (!bring_inside(x, size.width) || !bring_inside(y, size.height)) return missing;
  return values[static_cast<std::size_t>(y * size.width + x)];
}

Cells Cells::part(const Rect& window) const {
  return {window.size(), [&](auto x, auto y) { return at(window.x + x, window.y + y); }};
}

Cells surface(Size size, const std::function<double(double, double)>& formula, bool bordered) {
  return {size, [&](std::int64_t x, std::int64_t y) {
            const bool on_border = x == 0 || y == 0 || x == size.width - 1 || y == size.height - 1;
            return bordered && on_border ? missing
                                         : formula(static_cast<double>(x), static_cast<double>(y));
          }};
}

Cells terrain(Size size, double holes, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit;
  return {size, [&](std::int64_t x, std::int64_t y) {
            const double hills =
                std::sin(static_cast<double>(x) / 9) * std::cos(static_cast<double>(y) / 7);
            const double height = std::round((800 + 20 * hills + unit(random)) * 256) / 256;
            return unit(random) < holes ? missing : height;
          }};
}

testing::AssertionResult agree(const Cells& got, const Cells& wanted, double tolerance) {
  if (got.size != wanted.size) return testing::AssertionFailure() << "the sizes differ";
  if (std::ranges::all_of(wanted.values, [](double value) { return std::isnan(value); })) {
    return testing::AssertionFailure() << "there is nothing to compare";
  }
  for (std::int64_t y = 0; y < got.size.height; ++y) {
    for (std::int64_t x = 0; x < got.size.width; ++x) {
      const double a = got.at(x, y);
      const double b = wanted.at(x, y);
      if (std::isnan(a) != std::isnan(b) || std::abs(a - b) > tolerance) {
        return testing::AssertionFailure()
               << "column " << x << ", row " << y << " is " << a << ", not " << b;
      }
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult same_bits(const Cells& got, const Cells& wanted) {
  if (testing::AssertionResult values = agree(got, wanted); !values) return values;
  // Equal numbers can differ only in the sign of a zero.
  for (std::int64_t y = 0; y < got.size.height; ++y) {
    for (std::int64_t x = 0; x < got.size.width; ++x) {
      const double a = got.at(x, y);
      const double b = wanted.at(x, y);
      if (a == 0 && std::signbit(a) != std::signbit(b)) {
        return testing::AssertionFailure()
               << "column " << x << ", row " << y << " is " << a << ", not " << b;
      }
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace rasterproc::test
