#include "io/tiff/writer.hpp"

#include <tuple>

#include "core/fail.hpp"
#include "core/threads.hpp"
#include "raster/values.hpp"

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

/// The text between a COG's header and its directories, which tells GDAL of the layout.
std::string cog_preamble(bool has_mask) {
  // The space leaves room for GDAL to turn the NO into a YES if it edits the file.
  const std::string layout = fmt::format(
      "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
      "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n {}",
      has_mask ? "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" : "");
  return fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{}", layout.size(), layout);
}

/// Copies the blocks of `images` from `spool` to `file` at `start`, in a COG's order: smallest
/// overview first, and row by row. Updates their extents, and returns where the last ends.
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

}  // namespace

TiffWriter::TiffWriter(Location path, Location store_path, Journal& journal, Raster raster,
                       TiffSettings settings)
    : path_(std::move(path)),
      store_path_(std::move(store_path)),
      raster_(std::move(raster)),
      settings_(std::move(settings)),
      images_(path_, raster_, settings_),
      encoder_(raster_, images_, settings_.omits_missing),
      overviews_(raster_, settings_.resampling),
      store_(store_path_, store_start(), images_, journal) {
  if (!settings_.is_compressed && !settings_.omits_missing) {
    const Bytes band = Bytes(size_of(raster_.bands[0].type)) * raster_.grid.size.area();
    const std::uint64_t bytes = (band * std::ssize(raster_.bands)).count();
    std::ignore = needs_bigtiff(bytes);
    store_.expect(bytes);
  }
}

void TiffWriter::write_through() {
  writes_through_ = true;
  if (!settings_.is_cog) store_.file().write_through();
}

std::uint64_t TiffWriter::store_start() const {
  // Uncompressed blocks are quicker to write and to read if they start on a page.
  const std::int64_t step = images_.grid(0).count() > 1 ? 4096 : 8;
  return settings_.is_cog ? 0 : static_cast<std::uint64_t>(round_up(std::ssize(head(true)), step));
}

void TiffWriter::restore(std::span<const Journal::Entry> entries, JobContext& context) {
  store_.restore(entries, context);
  // Unfinished overview blocks were only in memory, so they are rebuilt from the level below.
  Buffer block(images_.levels() > 1 ? raster_.block_bytes() : 0);
  for (int level = 0; level + 1 < images_.levels(); ++level) {
    const BlockGrid& grid = images_.grid(level);
    for (std::int64_t index = 0; index < grid.count(); ++index) {
      if (!store_.restored(level).contains(index) || !goes_into_overview(level, grid[index]))
        continue;
      context.check_stop();
      store_.read(raster_, level, index, block.data());
      std::vector<EncodedBlock> encoded;
      add_to_overviews(level, grid[index], block.data(), encoded);
      for (const EncodedBlock& each : encoded) store_.append(each);
    }
  }
}

BlockSink::Write TiffWriter::encode(const Rect& cells, std::byte* block) {
  if (images_.has_mask()) merge_masks(raster_, block);
  const auto encoded = std::make_shared<std::vector<EncodedBlock>>();
  encoded->push_back(encoder_.encode(0, cells, block));
  add_to_overviews(0, cells, block, *encoded);
  return [this, encoded] {
    for (const EncodedBlock& each : *encoded) store_.append(each);
    std::ignore = needs_bigtiff(store_.end());
  };
}

bool TiffWriter::goes_into_overview(int level, const Rect& cells) const {
  return level + 1 < images_.levels() && reaches_overview(raster_.grid.size, level, cells) &&
         !store_.restored(level + 1).contains(
             images_.grid(level + 1).index_at({cells.x / 2, cells.y / 2}));
}

// The thread that adds the last quarter to an overview's block also encodes that block.
void TiffWriter::add_to_overviews(int level, const Rect& cells, const std::byte* block,
                                  std::vector<EncodedBlock>& encoded) {
  if (!goes_into_overview(level, cells)) return;
  std::optional<Overviews::Block> made = overviews_.add(level, cells, block);
  if (!made) return;
  encoded.push_back(encoder_.encode(level + 1, made->cells, made->memory.get()));
  add_to_overviews(level + 1, made->cells, made->memory.get(), encoded);
  overviews_.recycle(std::move(*made));
}

void TiffWriter::redescribe(std::vector<Band> bands) {
  raster_.bands = std::move(bands);
  images_.redescribe(path_, raster_, settings_);
}

void TiffWriter::finish(int threads, JobContext& context) {
  const auto close = [this](os::File& file, std::uint64_t end) {
    file.write(0, head(needs_bigtiff(end)));
    file.close();
  };
  if (settings_.is_cog) {
    os::File file(path_);
    if (writes_through_) file.write_through();
    close(file,
          copy_in_cog_order(images_, store_.file(), file, head(true).size(), threads, context));
  } else {
    close(store_.file(), store_.end());
    os::throw_if(os::rename_over(store_path_, path_));
  }
}

Buffer TiffWriter::head(bool big) const {
  return tiff_head(images_.directories(), big,
                   settings_.is_cog ? cog_preamble(images_.has_mask()) : "");
}

// Throws if the file needs BigTIFF and the options forbid it.
bool TiffWriter::needs_bigtiff(std::uint64_t file_bytes) const {
  const bool is_large = file_bytes >= 4 * gib;
  if (is_large && settings_.big == false) {
    fail(ErrorKind::output, "a TIFF of over 4 GiB must be a BigTIFF; leave out `--co BIGTIFF=NO`");
  }
  return settings_.big.value_or(is_large);
}

}  // namespace rasterproc
