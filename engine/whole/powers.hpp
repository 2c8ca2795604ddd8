// Logarithms and powers that a compiler can vectorise, and that have the same bits everywhere.
#pragma once

#include <bit>
#include <cstdint>

namespace rasterproc::operations {

/// Within 10^-7 for a positive, normal number. For 0 it is -127.
inline float quick_log2(float number) {
  constexpr std::int32_t root_of_half = 0x3f3504f3;
  const std::int32_t exponent = (std::bit_cast<std::int32_t>(number) - root_of_half) >> 23;
  const auto mantissa =
      std::bit_cast<float>(std::bit_cast<std::int32_t>(number) - exponent * (1 << 23));
  const float t = (mantissa - 1) / (mantissa + 1);
  const float square = t * t;
  return static_cast<float>(exponent) + t * ((2.8853901F + square * 0.9617967F) +
                                             square * square * (0.5770780F + square * 0.4121986F));
}

/// Within a millionth, for an exponent from -120 to 120.
inline float quick_exp2(float exponent) {
  constexpr float rounder = 0x1.8p23F;
  const float whole = exponent + rounder - rounder;
  const float x = exponent - whole;
  const float square = x * x;
  const float fraction =
      (1 + x * 0.6931472F) +
      square * ((0.2402265F + x * 0.05550411F) +
                square * ((0.009618129F + x * 0.001333356F) + square * 0.0001540353F));
  return fraction * std::bit_cast<float>((static_cast<std::int32_t>(whole) + 127) << 23);
}

}  // namespace rasterproc::operations
