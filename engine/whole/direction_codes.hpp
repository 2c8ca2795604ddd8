// The numbers by which several programs write flow directions.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// Translates between ESRI's codes, in which the operations work, and those of `--codes`. A missing
/// cell stays missing.
class DirectionCodes {
 public:
  explicit DirectionCodes(const Request& request);

  [[nodiscard]] double from_esri(double code) const {
    return std::isnan(code) ? code : from_esri_[static_cast<std::size_t>(code)];
  }

  /// Nothing for a value that is no code.
  [[nodiscard]] std::optional<double> to_esri(double value) const {
    if (std::isnan(value)) return value;
    if (value < lowest_ || value > highest || value != std::trunc(value)) return std::nullopt;
    return value < 0 ? 0 : to_esri_[static_cast<std::size_t>(value)];
  }

  /// The codes in words, for a message.
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  static constexpr int highest = 128;

  int lowest_ = 0;
  std::array<double, highest + 1> from_esri_{};
  std::array<std::optional<double>, highest + 1> to_esri_{};
  std::string description_;
};

}  // namespace rasterproc::operations
