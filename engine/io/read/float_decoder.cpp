#include "io/read/float_decoder.hpp"

#include "io/read/tiff_file.hpp"
#include "io/tiff/predictor.hpp"

namespace rasterproc {

FloatDecoder::FloatDecoder(std::unique_ptr<TiffFile> file, PixelType type)
    : file_(std::move(file)), type_(type) {}

FloatDecoder::~FloatDecoder() = default;

std::unique_ptr<FloatDecoder> FloatDecoder::open(const std::string& path, const Raster& raster) {
  const PixelType type = raster.bands[0].type;
  auto file = std::make_unique<TiffFile>(path, false);
  const bool suits = is_floating(type) && file->holds(raster) && file->samples() == 1 &&
                     TIFFIsByteSwapped(file->handle()) == 0 &&
                     file->tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE &&
                     file->tag<std::uint16_t>(TIFFTAG_PREDICTOR) == PREDICTOR_FLOATINGPOINT &&
                     TIFFSetField(file->handle(), TIFFTAG_PREDICTOR, PREDICTOR_NONE) == 1;
  return std::unique_ptr<FloatDecoder>(suits ? new FloatDecoder(std::move(file), type) : nullptr);
}

bool FloatDecoder::read(int band, Point corner, std::byte* values) {
  TIFF* tiff = file_->handle();
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const auto x = static_cast<std::uint32_t>(corner.x);
  const auto y = static_cast<std::uint32_t>(corner.y);
  const auto plane = static_cast<std::uint16_t>(band - 1);
  const std::uint32_t index =
      is_tiled ? TIFFComputeTile(tiff, x, y, 0, plane) : TIFFComputeStrip(tiff, y, plane);
  if (TIFFGetStrileByteCount(tiff, index) == 0) return false;

  const tmsize_t bytes =
      (is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, values, -1);
  row_.resize(is_tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff));
  for (tmsize_t done = 0; done < bytes; done += std::ssize(row_)) {
    undo_floating_point({values + done, row_.size()}, type_, row_.data());
  }
  return bytes > 0;
}

}  // namespace rasterproc
