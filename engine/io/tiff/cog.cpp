#include "io/tiff/cog.hpp"

#include "core/threads.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t frame_bytes = 4;  // bytes in a block's leader, and in its trailer

/// Blocks of the spool that will be adjacent in the COG, from `offset` on.
struct CopyBatch {
  std::uint64_t offset = 0;
  std::vector<Extent> blocks{};
};

/// Assigns each block its offset in the COG. The last batch is empty, and marks the file's end.
std::vector<CopyBatch> lay_out(TiffImages& images, std::uint64_t start) {
  std::vector<CopyBatch> batches{{start}};
  for (int level = images.levels() - 1; level >= 0; --level) {
    for (std::int64_t block = 0; block < images.grid(level).count(); ++block) {
      for (std::size_t piece = 0; piece < images.pieces(); ++piece) {
        Extent& extent = images.extent(level, block, piece);
        if (extent.bytes == 0) continue;
        batches.back().blocks.push_back(extent);
        extent.offset = start + frame_bytes;
        start += extent.bytes + 2 * frame_bytes;
        if (start - batches.back().offset >= 256 * kib) batches.push_back({start});
      }
    }
  }
  batches.push_back({start});
  return batches;
}

/// Puts the size before a block and repeats its last four bytes after it, so that a reader can
/// fetch blocks without their sizes, and can tell if another program has since changed the file.
void append_framed(const os::File& spool, const Extent& block, Buffer& out) {
  for (std::size_t i = 0; i < frame_bytes; ++i)
    out.push_back(static_cast<std::byte>(block.bytes >> (8 * i)));
  out.resize(out.size() + block.bytes + frame_bytes);
  const std::span framed = std::span(out).last(block.bytes + frame_bytes);
  spool.read(block.offset, framed.first(block.bytes));
  std::copy_n(out.end() - 2 * frame_bytes, frame_bytes, out.end() - frame_bytes);
}

}  // namespace

std::string cog_preamble(bool has_mask) {
  // The space leaves room for GDAL to turn the NO into a YES if it edits the file.
  const std::string layout = fmt::format(
      "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
      "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n {}",
      has_mask ? "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" : "");
  return fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{}", layout.size(), layout);
}

std::uint64_t copy_in_cog_order(TiffImages& images, const os::File& spool, const os::File& file,
                                std::uint64_t start, int threads, JobContext& context) {
  const std::vector<CopyBatch> batches = lay_out(images, start);
  file.reserve(0, batches.back().offset);
  // The job's threads are idle by now, but more than this many would only queue for the file.
  constexpr int most_threads = 8;
  for_each_on_threads(batches.size(), std::min(threads, most_threads), [&](std::size_t i) {
    context.check_stop();
    Buffer bytes;
    for (const Extent& block : batches[i].blocks) append_framed(spool, block, bytes);
    file.write(batches[i].offset, bytes);
  });
  return batches.back().offset;
}

}  // namespace rasterproc
