#include "io/tiff/encoder.hpp"

#include <zstd.h>

#include <new>
#include <optional>

#include "core/fail.hpp"
#include "io/gdal/gdal.hpp"
#include "io/tiff/deflater.hpp"
#include "io/tiff/directory.hpp"

namespace rasterproc {

struct Encoder::Compressors {
  std::optional<Deflater> deflate;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd{nullptr, ZSTD_freeCCtx};
};

Encoder::Encoder(Codec codec)
    : codec_(std::move(codec)), compressors_(std::make_unique<Compressors>()) {}

Encoder::~Encoder() = default;

std::span<const std::byte> Encoder::encode(const Layers& layers) {
  const auto plain = [&] { return predicted(layers, codec_.predictor, predicted_); };
  switch (codec_.compression) {
    case Compression::none:
      return plain();
    case Compression::deflate:
      if (!compressors_->deflate) compressors_->deflate.emplace(codec_.level, codec_.predictor);
      return compressors_->deflate->compress(plain(), encoded_);
    case Compression::zstd:
      return zstd(plain());
  }
  return through_gdal(layers);
}

std::span<const std::byte> Encoder::zstd(std::span<const std::byte> plain) {
  auto& compressor = compressors_->zstd;
  if (!compressor) compressor.reset(ZSTD_createCCtx());
  if (!compressor) throw std::bad_alloc();
  encoded_.resize(ZSTD_compressBound(plain.size()));
  const std::size_t size = ZSTD_compressCCtx(compressor.get(), encoded_.data(), encoded_.size(),
                                             plain.data(), plain.size(), codec_.level);
  if (ZSTD_isError(size) != 0) fail(ErrorKind::output, "{}", ZSTD_getErrorName(size));
  return {encoded_.data(), size};
}

// GDAL offers its codecs only through files, so this writes a one-block TIFF in memory.
std::span<const std::byte> Encoder::through_gdal(const Layers& layers) {
  const MemoryFile file;
  CPLStringList options = option_list(codec_.gdal_options, "`--co`");
  options.SetNameValue("BLOCKYSIZE", std::to_string(layers.size.height).c_str());
  options.SetNameValue("INTERLEAVE", "PIXEL");

  const GdalMessages messages;  // its warnings were passed on when the output was created
  Dataset dataset =
      create_tiff(file.name(), layers.size, layers.bands.size(), layers.type, options);
  bool done = dataset != nullptr;
  for (std::size_t i = 0; done && i < layers.bands.size(); ++i) {
    // The band is copied, because GDAL may apply its predictor in place.
    predicted_.assign(layers.bands[i], layers.bands[i] + layers.bytes() / layers.bands.size());
    done = GDALWriteBlock(GDALGetRasterBand(dataset.get(), static_cast<int>(i) + 1), 0, 0,
                          predicted_.data()) == CE_None;
  }
  GDALClose(dataset.release());
  messages.check(done, ErrorKind::output, "compress", "a block");

  const Extent block = read_directories(file.bytes()).at(0).blocks.at(0);
  const std::span bytes = file.bytes().subspan(block.offset, block.bytes);
  encoded_.assign(bytes.begin(), bytes.end());
  return encoded_;
}

}  // namespace rasterproc
