#include "io/tiles/tile_painter.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/write/png.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

constexpr int tile_channels = 4;

std::string as_png(PngRows& pixels, const TileFormat& format) {
  const Octets plain = pixels.filtered(0, format.side, false);
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(format.level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  Octets packed(libdeflate_zlib_compress_bound(compressor.get(), plain.size()));
  packed.resize(libdeflate_zlib_compress(compressor.get(), plain.data(), plain.size(),
                                         packed.data(), packed.size()));
  Octets header;
  append_big_endian(header, static_cast<std::uint64_t>(format.side));
  append_big_endian(header, static_cast<std::uint64_t>(format.side));
  header.insert(header.end(), {8, 6, 0, 0, 0});  // bytes of red, green, blue and alpha
  std::string file = "\x89PNG\r\n\x1a\n";
  for (const Octets& chunk :
       {png_chunk("IHDR", header), png_chunk("IDAT", packed), png_chunk("IEND", {})})
    file.append(chunk.begin(), chunk.end());
  return file;
}

std::string as_jpeg_or_webp(PngRows& pixels, const TileFormat& format) {
  const bool is_webp = format.image == TileFormat::Image::webp;
  const auto side = static_cast<int>(format.side);
  const int bands = is_webp ? tile_channels : 3;
  const GdalMessages messages;
  const Dataset picture(
      GDALCreate(GDALGetDriverByName("MEM"), "", side, side, bands, GDT_Byte, nullptr));
  const bool is_drawn =
      picture && GDALDatasetRasterIOEx(picture.get(), GF_Write, 0, 0, side, side, pixels[0], side,
                                       side, GDT_Byte, bands, nullptr, tile_channels,
                                       pixels.pitch(), 1, nullptr) == CE_None;
  StringList options;
  options.set("QUALITY", std::to_string(format.quality));
  if (is_webp && format.is_lossless) {
    options.set("LOSSLESS", "YES");
    options.set("EXACT", "1");
  }
  const std::string name = fmt::format("/vsimem/rasterproc-tile-{}/tile", fmt::ptr(&pixels));
  const GdalSetting no_sidecar("GDAL_PAM_ENABLED", "NO");
  GDALDriverH driver = GDALGetDriverByName(is_webp ? "WEBP" : "JPEG");
  if (driver == nullptr)
    fail(ErrorKind::usage, "this GDAL cannot write {}; write PNG tiles", format.extension());
  const bool is_made = is_drawn && Dataset(GDALCreateCopy(driver, name.c_str(), picture.get(),
                                                          FALSE, options.get(), nullptr, nullptr));
  vsi_l_offset size = 0;
  const std::unique_ptr<GByte, decltype(&VSIFree)> bytes(
      VSIGetMemFileBuffer(name.c_str(), &size, TRUE), VSIFree);
  VSIRmdir(CPLGetPath(name.c_str()));
  messages.check(is_made && bytes, ErrorKind::output, "encode", "a tile");
  return {bytes.get(), bytes.get() + size};
}

std::vector<Band> bands_of_canvas(bool holds_heights) {
  if (holds_heights) return {{PixelType::float32, NAN}};
  std::vector<Band> bands;
  bands.reserve(picture_channels.size());
  for (const std::string_view channel : picture_channels)
    bands.push_back({.type = PixelType::uint8, .colour_meaning = std::string(channel)});
  return bands;
}

}  // namespace

TilePainter::TilePainter(Raster result, const Output& output, TileFormat format,
                         double height_metres)
    : result_(std::move(result)),
      canvas_{{}, bands_of_canvas(output.encoding.has_value()), result_.block},
      format_(std::move(format)),
      encoding_(output.encoding),
      clamps_(output.clamp),
      height_metres_(height_metres) {
  start_gdal();
}

void TilePainter::check(const Raster& result, const Output& output) {
  const Band& first = result.bands[0];
  const std::size_t count = result.bands.size();
  if (output.encoding && (count > 1 || first.kind != ValueKind::quantity))
    fail(ErrorKind::usage, "`--encoding` is for one band of heights, and the result is {}",
         count > 1 ? counted(count, "band") : std::string(to_string(first.kind)));
  if (output.encoding || result.is_picture() || !first.legend.colours.empty() ||
      (first.type == PixelType::uint8 && (count == 1 || count == 3)))
    return;
  fail(ErrorKind::usage,
       "web tiles hold a picture, one or three bands of bytes, or a band with a palette, and {} "
       "would "
       "have {} of {}; {}",
       output.name(), counted(count, "band"), to_string(first.type),
       count == 1 ? "add the kernel color_relief, or for heights give `--encoding`"
                  : "choose three with `--band` and give `--ot Byte`, or one and add the kernel "
                    "color_relief");
}

Buffer TilePainter::blank() const {
  Buffer canvas(canvas_.block_bytes(), std::byte{0});
  if (encoding_) fill_plane(plane_in(canvas_, 0, canvas.data(), cells_), NAN);
  return canvas;
}

Buffer TilePainter::canvas_of(const std::byte* block, const Rect& shown) const {
  Buffer canvas = blank();
  if (shown.empty()) return canvas;
  if (!encoding_) {
    paint_colours(block, shown, reinterpret_cast<std::uint8_t*>(canvas.data()));
    return canvas;
  }
  const PlaneView heights = plane_in(canvas_, 0, canvas.data(), cells_);
  unpack(result_, 0, block, cells_, heights.only(shown));
  for (float& height :
       std::span(static_cast<float*>(heights.data), static_cast<std::size_t>(cells_.area())))
    height = static_cast<float>(height * height_metres_);
  return canvas;
}

void TilePainter::paint_colours(const std::byte* block, const Rect& shown,
                                std::uint8_t* canvas) const {
  const std::int64_t area = cells_.area();
  const std::int64_t bands = std::ssize(result_.bands);
  std::vector<float> values(static_cast<std::size_t>(bands * area), NAN);
  for (std::int64_t band = 0; band < bands; ++band) {
    const PlaneView plane{values.data() + band * area, Precision::float32, cells_, cells_.width};
    unpack(result_, static_cast<std::size_t>(band), block, cells_, plane.only(shown));
  }
  const std::map<int, Colour>& palette = result_.bands[0].legend.colours;
  const std::int64_t step = bands > 1 ? area : 0;
  for (const float* value = values.data(); value < values.data() + area; ++value, ++canvas) {
    const float alpha = bands == tile_channels ? value[3 * step] : 255;
    if (std::isnan(value[0] + value[step] + value[2 * step]) || !(alpha > 0)) continue;
    Colour colour{static_cast<std::uint8_t>(value[0]), static_cast<std::uint8_t>(value[step]),
                  static_cast<std::uint8_t>(value[2 * step])};
    if (!palette.empty()) {
      const auto entry = palette.find(static_cast<int>(value[0]));
      if (entry == palette.end()) continue;
      colour = entry->second;
    }
    canvas[0] = colour[0];
    canvas[area] = colour[1];
    canvas[2 * area] = colour[2];
    canvas[3 * area] = static_cast<std::uint8_t>(alpha);
  }
}

// A missing cell has the colour of sea level, for the readers that ignore alpha.
void TilePainter::encode_heights(const float* heights, std::uint8_t* pixels) const {
  const bool is_terrarium = encoding_ == HeightEncoding::terrarium;
  const double lowest = is_terrarium ? -32768 : -10000;
  const double steps = is_terrarium ? 256 : 10;
  for (const float height : std::span(heights, static_cast<std::size_t>(cells_.width))) {
    const double exact = ((std::isnan(height) ? 0 : height) - lowest) * steps + 0.5;
    if ((exact < 0 || exact >= 0x1p24) && !clamps_)
      fail(ErrorKind::output,
           "the encoding {} cannot hold a height of {} m; give `--clamp`, or `--src-nodata` if it "
           "stands for missing cells",
           to_string(encoding_.value()), height);
    const auto code = static_cast<std::uint32_t>(std::clamp(exact, 0.0, 0x1p24 - 1));
    for (const int shift : {16, 8, 0}) *pixels++ = static_cast<std::uint8_t>(code >> shift);
    *pixels++ = std::isnan(height) ? 0 : 255;
  }
}

std::string TilePainter::image_of(const std::byte* canvas) const {
  const std::int64_t side = format_.side;
  PngRows pixels(tile_channels, side, side);
  std::uint8_t any_alpha = 0;
  for (std::int64_t y = 0; y < side; ++y) {
    std::uint8_t* const row = pixels[y];
    if (encoding_) encode_heights(reinterpret_cast<const float*>(canvas) + y * side, row);
    for (std::int64_t channel = 0; !encoding_ && channel < tile_channels; ++channel) {
      const std::byte* const from = canvas + (channel * side + y) * side;
      for (std::int64_t x = 0; x < side; ++x)
        row[tile_channels * x + channel] = static_cast<std::uint8_t>(from[x]);
    }
    for (std::int64_t x = 0; x < side; ++x) any_alpha |= row[tile_channels * x + 3];
  }
  if (any_alpha == 0) return {};
  return format_.image == TileFormat::Image::png ? as_png(pixels, format_)
                                                 : as_jpeg_or_webp(pixels, format_);
}

}  // namespace rasterproc
