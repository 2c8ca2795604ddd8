#include "io/write/png_rows.hpp"

#include <gdal_utils.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/bytes.hpp"
#include "core/fail.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "io/gdal/bands.hpp"
#include "io/write/png.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

/// The file's chunks before its first of cells, with that height in its header.
Octets png_head(const os::File& file, std::int64_t height) {
  Octets old(file.size());
  file.read(0, std::as_writable_bytes(std::span(old)));
  constexpr std::ptrdiff_t signature = 8;
  Octets header(old.begin() + signature + 8, old.begin() + signature + 12);
  append_big_endian(header, static_cast<std::uint64_t>(height));
  header.insert(header.end(), old.begin() + signature + 16, old.begin() + signature + 21);
  std::ranges::copy(png_chunk("IHDR", header), old.begin() + signature);
  std::size_t end = signature;
  while (old.at(end + 4) != 'I' || old.at(end + 5) != 'D')
    end += 12 + (std::size_t{old[end + 1]} << 16 | std::size_t{old[end + 2]} << 8 | old[end + 3]);
  old.resize(end);
  return old;
}

/// Some rows, filtered and then compressed so that the next rows' bytes can follow.
struct Slice {
  Octets chunk;
  std::uint32_t adler = 1;
  std::uint64_t plain_bytes = 0;
};

Slice compressed(const Octets& plain) {
  Octets tables(ISAL_DEF_LVL3_DEFAULT);
  Octets packed(plain.size() + plain.size() / 8 + ISAL_DEF_MAX_HDR_SIZE + 64);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 3;
  stream->level_buf = tables.data();
  stream->level_buf_size = ISAL_DEF_LVL3_DEFAULT;
  stream->flush = FULL_FLUSH;
  stream->next_in = const_cast<std::uint8_t*>(plain.data());
  stream->avail_in = static_cast<std::uint32_t>(plain.size());
  stream->next_out = packed.data();
  stream->avail_out = static_cast<std::uint32_t>(packed.size());
  if (const int status = isal_deflate_stateless(stream.get()); status != COMP_OK)
    fail(ErrorKind::output, "ISA-L cannot compress a block (error {})", status);
  return {png_chunk("IDAT", std::span(packed).first(stream->total_out)),
          libdeflate_adler32(1, plain.data(), plain.size()), plain.size()};
}

/// The Adler-32 of some bytes and a slice after them.
std::uint32_t adler_with(std::uint32_t before, const Slice& slice) {
  constexpr std::uint64_t prime = 65521;
  const std::uint64_t sum = (before & 0xffff) + prime - 1;
  const std::uint64_t weighted =
      (before >> 16) + (slice.adler >> 16) + slice.plain_bytes % prime * sum;
  return static_cast<std::uint32_t>(weighted % prime << 16 |
                                    (sum + (slice.adler & 0xffff)) % prime);
}

/// One row of a raster's blocks, in the bytes that a PNG filters.
class Strip {
 public:
  explicit Strip(GDALDatasetH original) : original_(original) {}

  /// Reads the next rows, after keeping the last of a full strip to filter the first by.
  bool read(int top, int count) {
    std::copy_n(rows_[most_rows() - 1], rows_.row_bytes(), rows_[-1]);
    const CPLErr result = GDALDatasetRasterIOEx(
        original_, GF_Read, 0, top, width_, count, rows_[0], width_, count, type_, bands_, nullptr,
        std::int64_t{word_} * bands_, rows_.pitch(), word_, nullptr);
    for (int y = 0; word_ == 2 && std::endian::native == std::endian::little && y < count; ++y)
      GDALSwapWordsEx(rows_[y], word_, static_cast<std::size_t>(rows_.row_bytes() / word_), word_);
    return result == CE_None;
  }

  [[nodiscard]] Octets filtered(std::int64_t first, std::int64_t end) {
    return rows_.filtered(first, end, has_palette_);
  }

  [[nodiscard]] int most_rows() const { return most_rows_; }
  /// The rows of a slice of about half a megabyte.
  [[nodiscard]] std::int64_t slice_rows() const { return divide_up(1 << 19, rows_.row_bytes()); }

 private:
  GDALDatasetH original_;
  GDALRasterBandH first_ = GDALGetRasterBand(original_, 1);
  GDALDataType type_ = GDALGetRasterDataType(first_);
  bool has_palette_ = GDALGetRasterColorTable(first_) != nullptr;
  int word_ = GDALGetDataTypeSizeBytes(type_);
  int bands_ = GDALGetRasterCount(original_);
  int width_ = GDALGetRasterXSize(original_);
  int most_rows_ = static_cast<int>(block_of(first_).height);
  PngRows rows_{std::int64_t{word_} * bands_, width_, most_rows_};
};

}  // namespace

bool can_add_png_rows(GDALDatasetH original, const std::vector<std::string>& options) {
  const auto leaves_cells = [](const std::string& option) {
    return lower_case(option).starts_with("worldfile=");
  };
  const bool has_mask = GDALGetMaskFlags(GDALGetRasterBand(original, 1)) == GMF_PER_DATASET;
  return !has_mask && std::ranges::all_of(options, leaves_cells);
}

Dataset first_row_of(GDALDatasetH original) {
  const std::string width = std::to_string(GDALGetRasterXSize(original));
  const StringList words({"-of", "VRT", "-srcwin", "0", "0", width, "1"});
  const std::unique_ptr<GDALTranslateOptions, decltype(&GDALTranslateOptionsFree)> options(
      GDALTranslateOptionsNew(words.get(), nullptr), GDALTranslateOptionsFree);
  Dataset row(GDALTranslate("", original, options.get(), nullptr));
  // GDAL drops what it takes to hold only for the whole raster, such as statistics.
  for (int band = 1; row && band <= GDALGetRasterCount(original); ++band) {
    GDALRasterBandH own = GDALGetRasterBand(original, band);
    GDALSetMetadata(GDALGetRasterBand(row.get(), band), GDALGetMetadata(own, nullptr), nullptr);
    GDALSetDefaultRAT(GDALGetRasterBand(row.get(), band), GDALGetDefaultRAT(own));
  }
  return row;
}

void add_png_rows(GDALDatasetH original, const Location& png, int threads, JobContext& context) {
  const int height = GDALGetRasterYSize(original);
  os::File file(png);
  std::uint64_t end = 0;
  const auto append = [&](const Octets& bytes) {
    file.write(std::exchange(end, end + bytes.size()), std::as_bytes(std::span(bytes)));
  };
  append(png_head(file, height));
  append(png_chunk("IDAT", Octets{0x78, 0x01}));  // zlib's header

  Strip strip(original);
  std::uint32_t adler = 1;
  for (int top = 0; top < height; top += strip.most_rows()) {
    context.check_stop();
    const int rows = std::min(strip.most_rows(), height - top);
    if (!strip.read(top, rows)) fail(ErrorKind::output, "its blocks cannot be read back");
    GDALFlushCache(original);
    const std::int64_t each = strip.slice_rows();
    std::vector<Slice> slices(static_cast<std::size_t>(divide_up(rows, each)));
    for_each_on_threads(slices.size(), threads, [&](std::size_t index) {
      const std::int64_t first = static_cast<std::int64_t>(index) * each;
      slices[index] = compressed(strip.filtered(first, std::min<std::int64_t>(first + each, rows)));
    });
    for (const Slice& slice : slices) {
      append(slice.chunk);
      adler = adler_with(adler, slice);
    }
  }
  Octets last{0x03, 0x00};  // an empty block that is the last
  append_big_endian(last, adler);
  append(png_chunk("IDAT", last));
  append(png_chunk("IEND", {}));
  file.resize(end);
  file.close();
}

}  // namespace rasterproc
