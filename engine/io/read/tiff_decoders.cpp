#include "io/read/tiff_decoders.hpp"

#include "core/pixel_type.hpp"
#include "io/gdal/gdal.hpp"
#include "io/tiff/predictor.hpp"

namespace rasterproc {

std::unique_ptr<PredictedBlocks> PredictedBlocks::open(const std::string& path,
                                                       const Raster& raster) {
  const PixelType type = raster.bands[0].type;
  std::unique_ptr<PredictedBlocks> decoder(new PredictedBlocks(path, type));
  const TiffFile& file = decoder->file_;
  const bool is_known = decoder->predictor_ == PREDICTOR_HORIZONTAL ||
                        (decoder->predictor_ == PREDICTOR_FLOATINGPOINT && is_floating(type));
  const bool suits = is_known && file.holds(raster) && file.samples() == 1 &&
                     TIFFIsByteSwapped(file.handle()) == 0 &&
                     file.tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE &&
                     TIFFSetField(file.handle(), TIFFTAG_PREDICTOR, PREDICTOR_NONE) == 1;
  return suits ? std::move(decoder) : nullptr;
}

bool PredictedBlocks::read(int band, Point corner, std::byte* values) {
  TIFF* tiff = file_.handle();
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
    const std::span row(values + done, row_.size());
    predictor_ == PREDICTOR_HORIZONTAL ? undo_horizontal(row, type_)
                                       : undo_floating_point(row, type_, row_.data());
  }
  return bytes > 0;
}

/// Decodes rows in order: of all bands if they are interleaved, and otherwise of one.
class StripStream::Reader {
 public:
  explicit Reader(const std::string& path) : file_(path, true) {}

  [[nodiscard]] bool suits(const Raster& raster) const {
    return file_.holds(raster) && TIFFIsTiled(file_.handle()) == 0 &&
           std::min(strip_rows(), raster.grid.size.height) > 1024 &&
           TIFFStripSize64(file_.handle()) > mib && strip_bytes().first > 0;
  }

  [[nodiscard]] std::size_t samples() const { return file_.samples(); }

  [[nodiscard]] std::uint64_t memory_bytes() const {
    constexpr std::uint64_t window_bytes = 16 * mib;  // ZSTD and LZMA seldom look further back
    return window_bytes + (file_.mapping().bytes().empty() ? strip_bytes().second : 0);
  }

  /// Row `y`, valid until the next call. `plane` is the band, from 0, if bands are stored apart.
  const std::byte* row(std::int64_t y, int plane) {
    row_.resize(TIFFScanlineSize64(file_.handle()));
    const std::int64_t strip_start = round_down(y, strip_rows());
    if (next_row_ < strip_start || next_row_ > y + 1) next_row_ = strip_start;
    for (; next_row_ <= y; ++next_row_) {
      file_.check(TIFFReadScanline(file_.handle(), row_.data(),
                                   static_cast<std::uint32_t>(next_row_),
                                   static_cast<std::uint16_t>(plane)) >= 0);
      unreleased_bytes_ += row_.size();
      if (unreleased_bytes_ < 2 * mib) continue;
      file_.mapping().release_pages();
      unreleased_bytes_ = 0;
    }
    return row_.data();
  }

 private:
  [[nodiscard]] std::int64_t strip_rows() const {
    return file_.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
  }

  /// The encoded sizes of the smallest strip and of the largest.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> strip_bytes() const {
    std::pair<std::uint64_t, std::uint64_t> range{~std::uint64_t{0}, 0};
    for (std::uint32_t strip = 0; strip < TIFFNumberOfStrips(file_.handle()); ++strip) {
      const std::uint64_t bytes = TIFFGetStrileByteCount(file_.handle(), strip);
      range = {std::min(range.first, bytes), std::max(range.second, bytes)};
    }
    return range;
  }

  TiffFile file_;
  Buffer row_;
  std::int64_t next_row_ = 0;
  std::uint64_t unreleased_bytes_ = 0;
};

StripStream::StripStream() = default;
StripStream::~StripStream() = default;

std::unique_ptr<StripStream> StripStream::open(const std::string& path, const Raster& raster,
                                               const std::vector<int>& bands) {
  std::unique_ptr<StripStream> stream(new StripStream());
  stream->bands_ = bands;
  do {
    if (!stream->readers_.emplace_back(std::make_unique<Reader>(path))->suits(raster))
      return nullptr;
  } while (stream->readers_[0]->samples() == 1 && stream->readers_.size() < bands.size());
  return stream;
}

std::uint64_t StripStream::memory_bytes() const {
  return readers_.size() * readers_[0]->memory_bytes();
}

void StripStream::read(const Raster& raster, const Rect& cells, std::byte* block) {
  const std::size_t samples = readers_[0]->samples();
  const GDALDataType type = gdal_type(raster.bands[0].type);
  const auto cell_bytes = static_cast<int>(size_of(raster.bands[0].type));
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    for (std::size_t i = 0; i < bands_.size(); ++i) {
      const std::int64_t band = bands_[i] - 1;
      const std::byte* first = samples > 1 ? readers_[0]->row(y, 0) + band * cell_bytes
                                           : readers_[i]->row(y, bands_[i] - 1);
      GDALCopyWords64(first, type, static_cast<int>(samples) * cell_bytes,
                      block + raster.values_offset(i) + (y - cells.y) * cells.width * cell_bytes,
                      type, cell_bytes, cells.width);
    }
  }
}

}  // namespace rasterproc
