#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/tiff/predictor.hpp"

namespace rasterproc {

/// Values of TIFF's Compression tag. Those not named here are valid too, and GDAL encodes them.
enum class Compression { none = 1, deflate = 8, zstd = 50'000 };

struct Codec {
  Compression compression = Compression::none;
  Predictor predictor = Predictor::none;
  int level = 0;
  std::vector<std::string> gdal_options{};  ///< Used only for a codec that GDAL encodes.
};

/// Turns blocks into the bytes that a TIFF holds for them, one at a time.
class Encoder {
 public:
  explicit Encoder(Codec codec);
  ~Encoder();

  /// The result is valid until the next call, and may point into `layers`.
  std::span<const std::byte> encode(const Layers& layers);

 private:
  struct Compressors;

  std::span<const std::byte> zstd(std::span<const std::byte> plain);
  std::span<const std::byte> through_gdal(const Layers& layers);

  Codec codec_;
  std::unique_ptr<Compressors> compressors_;
  Buffer predicted_;
  Buffer encoded_;
};

}  // namespace rasterproc
