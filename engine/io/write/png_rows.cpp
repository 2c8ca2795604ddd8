#include "io/write/png_rows.hpp"

#include <gdal_utils.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "core/bytes.hpp"
#include "core/fail.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"
#include "core/vectorised.hpp"
#include "io/publish/journal.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

using Octets = std::vector<std::uint8_t>;

void append_big_endian(Octets& bytes, std::uint64_t number) {
  for (const int shift : {24, 16, 8, 0})
    bytes.push_back(static_cast<std::uint8_t>(number >> shift));
}

/// A chunk of a PNG: its length, its type, its data and their checksum.
Octets png_chunk(std::string_view type, std::span<const std::uint8_t> data) {
  Octets chunk;
  append_big_endian(chunk, data.size());
  chunk.insert(chunk.end(), type.begin(), type.end());
  chunk.insert(chunk.end(), data.begin(), data.end());
  append_big_endian(chunk, checksum(std::as_bytes(std::span(chunk).subspan(4))));
  return chunk;
}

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

/// Applies one of PNG's filters, and returns the sum of the results' sizes. Each row has a cell of
/// zeros before it.
template <int filter>
RP_VECTORISED std::int64_t filter_row(const std::uint8_t* row, const std::uint8_t* above,
                                      std::int64_t count, std::int64_t step,
                                      std::uint8_t* __restrict into) {
  std::uint32_t sum = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const int left = row[i - step];
    const int up = above[i];
    const int corner = above[i - step];
    const int to_left = std::abs(up - corner);
    const int to_up = std::abs(left - corner);
    const int to_corner = std::abs(left + up - 2 * corner);
    const int nearer = to_up <= to_corner ? up : corner;
    const int paeth = to_left <= std::min(to_up, to_corner) ? left : nearer;
    into[i] =
        static_cast<std::uint8_t>(row[i] - std::array{0, left, up, (left + up) / 2, paeth}[filter]);
    sum += static_cast<std::uint32_t>(std::abs(static_cast<std::int8_t>(into[i])));
  }
  return sum;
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
  explicit Strip(GDALDatasetH original) : original_(original) {
    GDALRasterBandH first = GDALGetRasterBand(original, 1);
    GDALGetBlockSize(first, nullptr, &most_rows);
    type_ = GDALGetRasterDataType(first);
    has_palette_ = GDALGetRasterColorTable(first) != nullptr;
    step_ = std::int64_t{GDALGetDataTypeSizeBytes(type_)} * GDALGetRasterCount(original);
    row_bytes_ = step_ * GDALGetRasterXSize(original);
    bytes_.resize(static_cast<std::size_t>((most_rows + 1) * (row_bytes_ + step_)));
  }

  /// Reads the next rows, after keeping the last of a full strip to filter the first by.
  bool read(int top, int rows) {
    std::copy_n(row(most_rows - 1), row_bytes_, row(-1));
    const int width = GDALGetRasterXSize(original_);
    const int word = GDALGetDataTypeSizeBytes(type_);
    const CPLErr result = GDALDatasetRasterIOEx(original_, GF_Read, 0, top, width, rows, row(0),
                                                width, rows, type_, GDALGetRasterCount(original_),
                                                nullptr, step_, row_bytes_ + step_, word, nullptr);
    for (int y = 0; word == 2 && std::endian::native == std::endian::little && y < rows; ++y)
      GDALSwapWordsEx(row(y), word, static_cast<std::size_t>(row_bytes_ / word), word);
    return result == CE_None;
  }

  /// Each row takes the filter that leaves the least, as in libpng. Classes take none.
  [[nodiscard]] Octets filtered(std::int64_t first, std::int64_t end) {
    constexpr std::array filters{filter_row<0>, filter_row<1>, filter_row<2>, filter_row<3>,
                                 filter_row<4>};
    Octets all(static_cast<std::size_t>((end - first) * (row_bytes_ + 1)));
    Octets trial(static_cast<std::size_t>(row_bytes_));
    for (std::uint8_t* into = all.data(); first < end; ++first, into += row_bytes_ + 1) {
      std::int64_t least = std::numeric_limits<std::int64_t>::max();
      for (std::size_t filter = 0; filter < (has_palette_ ? 1 : filters.size()); ++filter) {
        const std::int64_t size =
            filters.at(filter)(row(first), row(first - 1), row_bytes_, step_, trial.data());
        if (size >= least) continue;
        least = size;
        *into = static_cast<std::uint8_t>(filter);
        std::ranges::copy(trial, into + 1);
      }
    }
    return all;
  }

  /// The rows of a slice of about half a megabyte.
  [[nodiscard]] std::int64_t slice_rows() const { return divide_up(1 << 19, row_bytes_); }

  int most_rows = 1;

 private:
  std::uint8_t* row(std::int64_t y) {
    return bytes_.data() + (y + 1) * (row_bytes_ + step_) + step_;
  }

  GDALDatasetH original_;
  GDALDataType type_;
  bool has_palette_;
  std::int64_t step_;
  std::int64_t row_bytes_;
  Octets bytes_;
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
  CPLStringList words;
  for (const char* word : {"-of", "VRT", "-srcwin", "0", "0", width.c_str(), "1"})
    words.AddString(word);
  const std::unique_ptr<GDALTranslateOptions, decltype(&GDALTranslateOptionsFree)> options(
      GDALTranslateOptionsNew(words.List(), nullptr), GDALTranslateOptionsFree);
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
  for (int top = 0; top < height; top += strip.most_rows) {
    context.check_stop();
    const int rows = std::min(strip.most_rows, height - top);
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
