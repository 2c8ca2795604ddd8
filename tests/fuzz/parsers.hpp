#pragma once

#include <cstddef>
#include <cstdint>

/// Takes the text as a kernel file, as an expression and as weights, as far as that goes without a
/// device. Anything but an orderly Error is a finding.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
