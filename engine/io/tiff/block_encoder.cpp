#include "io/tiff/block_encoder.hpp"

#include <zstd.h>

#include <cstring>
#include <new>

#include "io/gdal/gdal.hpp"
#include "io/publish/journal.hpp"
#include "io/tiff/deflater.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// The bytes of a block's row whose cells are all missing: its mask if it has one, else its values.
Buffer missing_row(Raster raster) {
  raster.block.height = 1;
  raster.bands.resize(1);
  raster.bands[0].guards = {};
  std::vector row(static_cast<std::size_t>(raster.block.width),
                  std::numeric_limits<double>::quiet_NaN());
  Buffer block(raster.block_bytes());
  pack({row.data(), Precision::float64, whole(raster.block), 0}, raster, 0, block.data(),
       whole(raster.block));
  if (raster.bands[0].has_mask) return Buffer(row.size());
  block.resize(row.size() * size_of(raster.bands[0].type));
  return block;
}

}  // namespace

/// Turns layers into the bytes that a TIFF holds for them, one piece at a time.
class BlockEncoder::PieceEncoder {
 public:
  explicit PieceEncoder(Codec codec) : codec_(std::move(codec)) {}

  /// The result is valid until the next call, and may point into `layers`.
  std::span<const std::byte> encode(const Layers& layers) {
    const auto plain = [&] { return predicted(layers, codec_.predictor, predicted_); };
    switch (codec_.compression) {
      case Compression::none:
        return plain();
      case Compression::deflate:
        if (!deflater_) deflater_.emplace(codec_.level, codec_.predictor);
        return deflater_->compress(plain(), encoded_);
      case Compression::zstd:
        return zstd(plain());
    }
    return through_gdal(layers);
  }

 private:
  std::span<const std::byte> zstd(std::span<const std::byte> plain) {
    if (!zstd_) zstd_.reset(ZSTD_createCCtx());
    if (!zstd_) throw std::bad_alloc();
    encoded_.resize(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compressCCtx(zstd_.get(), encoded_.data(), encoded_.size(),
                                               plain.data(), plain.size(), codec_.level);
    if (ZSTD_isError(size) != 0) fail(ErrorKind::output, "{}", ZSTD_getErrorName(size));
    return {encoded_.data(), size};
  }

  // GDAL offers its codecs only through files, so this writes a one-block TIFF in memory.
  std::span<const std::byte> through_gdal(const Layers& layers) {
    const MemoryFile file;
    StringList options = option_list(codec_.gdal_options, "`--co`");
    options.set("BLOCKYSIZE", std::to_string(layers.size.height));
    options.set("INTERLEAVE", "PIXEL");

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

  Codec codec_;
  std::optional<Deflater> deflater_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{nullptr, ZSTD_freeCCtx};
  Buffer predicted_;
  Buffer encoded_;
};

struct BlockEncoder::Encoders {
  explicit Encoders(const Codec& codec) : values(codec) {}

  PieceEncoder values;
  PieceEncoder mask{{Compression::deflate, Predictor::none, 6}};
};

BlockEncoder::BlockEncoder(const Raster& raster, const TiffImages& images, bool omits_missing)
    : raster_(raster),
      images_(images),
      omits_missing_(omits_missing),
      missing_row_(missing_row(raster)) {}

BlockEncoder::~BlockEncoder() = default;

EncodedBlock BlockEncoder::encode(int level, const Rect& cells, const std::byte* block) {
  EncodedBlock result{level, images_.grid(level).index_at({cells.x, cells.y})};
  const bool missing = is_missing(block, cells.size());
  if (missing && omits_missing_) {
    result.pieces.resize(images_.pieces());
  } else if (missing && cells.size() == raster_.block &&
             images_.codec().compression != Compression::none) {
    std::call_once(missing_block_seen_,
                   [&] { encode_pieces(block, raster_.block, missing_block_); });
    result.pieces = missing_block_.pieces;
  } else {
    // A tile is stored whole, but the last strip only as far as the raster goes.
    encode_pieces(block, images_.is_tiled() ? raster_.block : cells.size(), result);
  }
  for (const std::span piece : result.pieces) result.checksum = checksum(piece, result.checksum);
  return result;
}

void BlockEncoder::encode_pieces(const std::byte* block, Size stored, EncodedBlock& result) {
  const auto keep = [&](std::span<const std::byte> bytes) {
    result.pieces.emplace_back(result.owned.emplace_back(bytes.begin(), bytes.end()));
  };
  auto encoders = encoders_.take([this] { return std::make_unique<Encoders>(images_.codec()); });

  Layers layers{{}, raster_.bands[0].type, stored};
  for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
    layers.bands.push_back(block + raster_.values_offset(band));
    if (layers.bands.size() < raster_.bands.size() / images_.value_pieces()) continue;
    const std::span bytes = encoders->values.encode(layers);
    if (bytes.data() == layers.bands[0] && result.level == 0) {
      result.pieces.push_back(bytes);
    } else {
      keep(bytes);
    }
    layers.bands.clear();
  }
  if (images_.has_mask()) {
    const Buffer bits = packed_bits(block + raster_.mask_offset(0), stored);
    keep(encoders->mask.encode({{bits.data()}, PixelType::uint8, {std::ssize(bits), 1}}));
  }
  encoders_.give_back(std::move(encoders));
}

bool BlockEncoder::is_missing(const std::byte* block, Size cells) const {
  const std::size_t pitch = missing_row_.size();
  const std::size_t bytes =
      pitch / static_cast<std::size_t>(raster_.block.width) * static_cast<std::size_t>(cells.width);
  for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
    const std::byte* row =
        block + (images_.has_mask() ? raster_.mask_offset(band) : raster_.values_offset(band));
    for (std::int64_t y = 0; y < cells.height; ++y, row += pitch) {
      if (std::memcmp(row, missing_row_.data(), bytes) != 0) return false;
    }
  }
  return true;
}

}  // namespace rasterproc
