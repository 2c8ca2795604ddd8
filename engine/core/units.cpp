#include "core/units.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

std::optional<std::string> length_unit_named(double metres) {
  if (std::abs(metres / metres_per_unit("US survey foot").value() - 1) < 5e-7)
    return "US survey foot";
  for (const char* name : {"m", "ft", "km", "cm", "mm"}) {
    if (std::abs(metres / metres_per_unit(name).value() - 1) < 1e-4) return name;
  }
  return std::nullopt;
}

std::optional<double> metres_per_height_unit(std::string_view unit) {
  const std::optional<double> metres = metres_per_unit(unit);
  return metres > 0.3 && metres <= 1 ? metres : std::nullopt;
}

void refuse_mixed_lengths(const std::string& a, const std::string& b, std::string_view what) {
  const std::optional<double> first = metres_per_unit(a);
  const std::optional<double> second = metres_per_unit(b);
  if (!first || !second || std::abs(*first / *second - 1) < 1e-4) return;
  const bool keeps_second = *second == 1;
  fail(ErrorKind::usage, "{} lengths in '{}' and in '{}'; first multiply those in '{}' by {:.6g}",
       what, a, b, keeps_second ? a : b, keeps_second ? *first : *second / *first);
}

}  // namespace rasterproc
