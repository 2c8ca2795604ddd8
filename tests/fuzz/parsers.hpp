#pragma once

#include <cstddef>
#include <cstdint>

/// Takes the text as a kernel file, an expression, weights, a journal, and the header of a TIFF,
/// netCDF and PCIDSK file. Anything but an orderly Error is a finding.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
