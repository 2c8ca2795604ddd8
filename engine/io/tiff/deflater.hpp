#pragma once

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <map>
#include <memory>
#include <span>

#include "io/tiff/predictor.hpp"

namespace rasterproc {

/// The level at which a Deflater chooses its coder for each block, by the block's own bytes.
constexpr int level_by_data = 0;

/// Compresses blocks to zlib streams, one at a time.
///
/// libdeflate searches hard for repeats, and ISA-L hardly at all. Measured values have few, so for
/// those ISA-L is four times as fast and within 2% in size. Classes it makes 10 to 60% larger.
class Deflater {
 public:
  /// `level` is libdeflate's, or `level_by_data`. `predictor` is what the blocks have been through.
  Deflater(int level, Predictor predictor) : level_(level), predictor_(predictor) {}

  /// Returns the part of `into` that it has filled.
  std::span<const std::byte> compress(std::span<const std::byte> plain, Buffer& into);

 private:
  using Compressor = std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>;

  [[nodiscard]] bool is_noisy(std::span<const std::byte> plain, Buffer& scratch);
  std::size_t with_isal(std::span<const std::byte> plain, Buffer& into);
  std::size_t with_libdeflate(int level, std::span<const std::byte> plain, Buffer& into);

  int level_;
  Predictor predictor_;
  std::map<int, Compressor> compressors_;  ///< By level.
  std::vector<std::uint8_t> isal_tables_;
  isal_zstream isal_{};
};

}  // namespace rasterproc
