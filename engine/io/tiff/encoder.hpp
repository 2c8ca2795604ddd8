#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/tiff/predictor.hpp"

namespace rasterproc {

/// By the numbers of TIFF's Compression tag. Any other number is a codec too.
enum class Compression { none = 1, deflate = 8, zstd = 50'000 };

struct Codec {
  Compression compression = Compression::none;
  Predictor predictor = Predictor::none;
  int level = 0;
  /// For a codec that is not named above: GDAL's options for it.
  std::vector<std::string> gdal_options{};
};

/// Turns blocks into the bytes that a TIFF holds for them, one at a time.
class Encoder {
 public:
  explicit Encoder(Codec codec);
  ~Encoder();

  /// Valid until the next call, and while the layers are.
  std::span<const std::byte> encode(const Layers& layers);

 private:
  struct Compressors;

  std::span<const std::byte> deflate(std::span<const std::byte> plain);
  std::span<const std::byte> zstd(std::span<const std::byte> plain);
  std::span<const std::byte> through_gdal(const Layers& layers);

  Codec codec_;
  std::unique_ptr<Compressors> compressors_;
  Buffer predicted_;
  Buffer encoded_;
};

}  // namespace rasterproc
