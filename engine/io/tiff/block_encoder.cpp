#include "io/tiff/block_encoder.hpp"

#include <cstring>

#include "io/publish/journal.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// The bytes of a block's row whose cells are all missing: its mask if it has one, else its values.
Buffer missing_row(Raster raster) {
  raster.block.height = 1;
  raster.bands.resize(1);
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

BlockEncoder::BlockEncoder(const Raster& raster, const TiffImages& images, bool omits_missing)
    : raster_(raster),
      images_(images),
      omits_missing_(omits_missing),
      missing_row_(missing_row(raster)) {}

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
