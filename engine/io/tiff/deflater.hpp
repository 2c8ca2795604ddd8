#pragma once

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
  Deflater(int level, Predictor predictor);
  ~Deflater();

  /// Returns the part of `into` that it has filled.
  std::span<const std::byte> compress(std::span<const std::byte> plain, Buffer& into);

 private:
  struct Coders;

  [[nodiscard]] bool is_noisy(std::span<const std::byte> plain, Buffer& scratch);
  std::size_t with_isal(std::span<const std::byte> plain, Buffer& into);
  std::size_t with_libdeflate(int level, std::span<const std::byte> plain, Buffer& into);

  int level_;
  Predictor predictor_;
  std::unique_ptr<Coders> coders_;
};

}  // namespace rasterproc
