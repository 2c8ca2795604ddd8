#include "io/tiff/cog.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rasterproc {
namespace {

/// Puts the size before a block and repeats its last four bytes after it, so that a reader can
/// fetch blocks without their sizes, and can tell if another program has since changed the file.
void append_framed(const os::File& spool, const Extent& block, Buffer& out) {
  constexpr std::size_t frame = 4;
  for (std::size_t i = 0; i < frame; ++i)
    out.push_back(static_cast<std::byte>(block.bytes >> (8 * i)));
  out.resize(out.size() + block.bytes + frame);
  const std::span framed = std::span(out).last(block.bytes + frame);
  spool.read(block.offset, framed.first(block.bytes));
  std::copy_n(out.end() - 2 * frame, frame, out.end() - frame);
}

}  // namespace

std::string cog_preamble(bool has_mask) {
  // The blank leaves room for GDAL to turn the NO into a YES.
  const std::string facts = fmt::format(
      "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
      "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n {}",
      has_mask ? "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" : "");
  return fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{}", facts.size(), facts);
}

std::uint64_t copy_in_cog_order(TiffImages& images, const os::File& spool, const os::File& file,
                                std::uint64_t start, const std::function<void()>& check_stop) {
  Buffer batch;
  const auto flush = [&] {
    check_stop();
    file.write(start, batch);
    start += batch.size();
    batch.clear();
  };
  for (int level = images.levels() - 1; level >= 0; --level) {
    for (std::int64_t block = 0; block < images.grid(level).count(); ++block) {
      for (std::size_t piece = 0; piece < images.pieces(); ++piece) {
        Extent& extent = images.extent(level, block, piece);
        if (extent.bytes == 0) continue;
        const std::uint64_t offset = start + batch.size() + sizeof(std::uint32_t);
        append_framed(spool, extent, batch);
        extent.offset = offset;
      }
      if (batch.size() >= 256 * kib) flush();
    }
  }
  flush();
  return start;
}

}  // namespace rasterproc
