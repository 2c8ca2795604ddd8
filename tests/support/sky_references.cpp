#include "support/sky_references.hpp"

#include <utility>

#include "support/references.hpp"

namespace rasterproc::test {
namespace {

constexpr double turbidity = 3;
constexpr double albedo = 0.2;

double polynomial(double x, std::initializer_list<double> from_the_constant_up) {
  double sum = 0;
  for (double power = 1; const double factor : from_the_constant_up)
    sum += factor * std::exchange(power, power * x);
  return sum;
}

/// The shares of the sun's power that come as a beam, and that reach level ground from the sky.
std::pair<double, double> clear_sky(double altitude, double metres) {
  const double seen = altitude + 0.061359 * polynomial(altitude, {0.1594, 1.123, 0.065656}) /
                                     polynomial(altitude, {1, 28.9344, 277.3971});
  const double mass = std::exp(-metres / 8434.5) /
                      (std::sin(seen) + 0.50572 * std::pow(seen / degree + 6.07995, -1.6364));
  const double rayleigh = mass <= 20 ? polynomial(mass, {6.6296, 1.7513, -0.1202, 0.0065, -0.00013})
                                     : 10.4 + 0.718 * mass;
  const double passed = polynomial(turbidity, {-0.015843, 0.030543, 0.0003797});
  return {std::exp(-0.8662 * turbidity * mass / rayleigh),
          passed * polynomial(std::sin(altitude),
                              {std::max(polynomial(turbidity, {0.26463, -0.061581, 0.0031408}),
                                        0.0022 / passed),
                               polynomial(turbidity, {2.0402, 0.018945, -0.011161}),
                               polynomial(turbidity, {-1.3025, 0.039231, 0.0085079})})};
}

}  // namespace

double tangent_to_crossing(const Cells& dem, Point cell, double right, double down, double metres) {
  const double x = std::round(metres * right * 1e9) / 1e9;
  const double y = std::round(metres * down * 1e9) / 1e9;
  const double before =
      dem.at(cell.x + std::llround(std::floor(x)), cell.y + std::llround(std::floor(y)));
  const double after =
      dem.at(cell.x + std::llround(std::ceil(x)), cell.y + std::llround(std::ceil(y)));
  const double ground = before + (after - before) * (x - std::floor(x) + y - std::floor(y));
  return (ground - dem.at(cell.x, cell.y) - metres * metres / (2 * 6'371'000)) / metres;
}

double Landscape::horizon(Point cell, double azimuth) const {
  const double right = std::sin(azimuth * degree) / width;
  const double down = -std::cos(azimuth * degree) / height;
  const double step = 1 / std::max(std::abs(right), std::abs(down));
  double highest = missing;
  for (int k = 1; k * step <= reach + 1e-9 && k < std::max(dem.size.width, dem.size.height); ++k) {
    highest = std::fmax(highest, tangent_to_crossing(dem, cell, right, down, k * step));
  }
  return std::isnan(highest) ? 0 : std::atan(highest) / degree;
}

Sunlight Landscape::sunlight(Point cell, double p, double q, int day) const {
  constexpr int bearings = 72;
  constexpr int moments = 200;
  const double up = 1 / std::sqrt(1 + p * p + q * q);
  const auto rise_toward = [&](double bearing) {
    return p * std::sin(bearing) + q * std::cos(bearing);
  };
  double view = 0;
  for (int k = 0; k < bearings; ++k) {
    const double bearing = 360 * degree * k / bearings;
    const double h =
        std::max({horizon(cell, bearing / degree) * degree, std::atan(rise_toward(bearing)), 0.0});
    view += up *
            (std::cos(h) * std::cos(h) -
             rise_toward(bearing) * (90 * degree - h - std::sin(2 * h) / 2)) /
            bearings;
  }

  const double j = 360 * degree * day / 365.25;
  const double power = 1.367 * (1 + 0.03344 * std::cos(j - 0.048869));
  const double tilt = std::asin(0.3978 * std::sin(j - 1.4 + 0.0355 * std::sin(j - 0.0489)));
  const double phi = latitude * degree;
  const double half_day = std::acos(std::clamp(-std::tan(phi) * std::tan(tilt), -1.0, 1.0));
  const double hours = 24 * half_day / (180 * degree) / moments;
  Sunlight sum;
  for (int k = 0; k < moments && half_day > 0; ++k) {
    const double turn = half_day * (2 * k + 1 - moments) / moments;
    const double altitude =
        std::asin(std::sin(phi) * std::sin(tilt) + std::cos(phi) * std::cos(tilt) * std::cos(turn));
    const double bearing =
        true_north * degree + std::atan2(-std::cos(tilt) * std::sin(turn),
                                         std::cos(phi) * std::sin(tilt) -
                                             std::sin(phi) * std::cos(tilt) * std::cos(turn));
    const double facing = up * (std::sin(altitude) - std::cos(altitude) * rise_toward(bearing));
    const double lit =
        facing > 0 && altitude / degree > horizon(cell, bearing / degree) ? hours : 0;
    const auto [beam, sky] = clear_sky(altitude, dem.at(cell.x, cell.y));
    sum.hours += lit;
    sum.direct += lit * power * beam * facing;
    sum.diffuse += hours * power * sky * view;
    sum.reflected += hours * power * albedo * (beam * std::sin(altitude) + sky) * (1 - view);
  }
  return sum;
}

}  // namespace rasterproc::test
