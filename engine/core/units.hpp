// Units of length. metres_per_unit() in rasterproc/types.hpp reads their names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rasterproc {

/// The usual name of a unit of that many metres, give or take 0.01%.
std::optional<std::string> length_unit_named(double metres);

/// The metres in the metre or in either foot. Any other unit gives nothing: among several inputs,
/// one in millimetres is more likely to hold rainfall than heights.
std::optional<double> metres_per_height_unit(std::string_view unit);

/// Throws a usage error that names the factor if both units are lengths, and differ. The two feet
/// count as one. `what` begins the message, as in "`--calc` adds".
void refuse_mixed_lengths(const std::string& a, const std::string& b, std::string_view what);

}  // namespace rasterproc
