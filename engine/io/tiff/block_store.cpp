#include "io/tiff/block_store.hpp"

#include "io/gdal/bands.hpp"
#include "raster/views.hpp"

namespace rasterproc {

BlockStore::BlockStore(const Location& path, std::uint64_t start, TiffImages& images,
                       Journal& journal)
    : file_(path), end_(start), images_(images), journal_(journal) {
  for (int level = 0; level < images.levels(); ++level) restored_.emplace_back(images.grid(level));
}

void BlockStore::restore(std::span<const Journal::Entry> entries, JobContext& context) {
  const std::uint64_t start = end_;
  const std::uint64_t file_bytes = file_.size();
  for (const Journal::Entry& entry : entries) {
    context.check_stop();
    if (!is_intact(entry, start, file_bytes)) continue;
    record_extents(entry);
    restored_[static_cast<std::size_t>(entry.level)].insert(entry.block);
  }
  // Truncate only if needed: ext4 flushes a file on closing if it was truncated to nothing.
  if (file_bytes > end_) file_.resize(end_);
}

bool BlockStore::is_intact(const Journal::Entry& entry, std::uint64_t start,
                           std::uint64_t file_bytes) const {
  Bytes end(entry.offset);
  for (const std::uint64_t size : entry.sizes) end += Bytes(size);
  // An entry may lie before `start` if another GDAL version now writes longer directories.
  if (entry.level < 0 || entry.level >= images_.levels() || entry.block < 0 ||
      entry.block >= images_.grid(entry.level).count() || entry.sizes.size() != images_.pieces() ||
      entry.offset < start || end.count() > file_bytes) {
    return false;
  }
  Buffer bytes(end.count() - entry.offset);
  file_.read(entry.offset, bytes);
  return checksum(bytes) == entry.checksum;
}

void BlockStore::record_extents(const Journal::Entry& entry) {
  std::uint64_t offset = entry.offset;
  for (std::size_t piece = 0; piece < entry.sizes.size(); ++piece) {
    const std::uint64_t size = entry.sizes[piece];
    images_.extent(entry.level, entry.block, piece) = {size > 0 ? offset : 0, size};
    offset += size;
  }
  end_ = std::max(end_, offset);
}

void BlockStore::append(const EncodedBlock& block) {
  constexpr std::uint64_t step_bytes = 64 * mib;
  if (reserved_end_ <= end_ && end_ < expected_end_) {
    reserved_end_ = std::min(end_ + step_bytes, expected_end_);
    file_.reserve(end_, reserved_end_ - end_);
  }
  Journal::Entry entry{block.level, block.index, end_, block.checksum, {}};
  std::uint64_t offset = end_;
  for (const std::span piece : block.pieces) {
    file_.write(offset, piece);
    offset += entry.sizes.emplace_back(piece.size());
  }
  journal_.add(entry);
  record_extents(entry);
}

// The block is wrapped in a one-block TIFF in memory, for GDAL to decode.
void BlockStore::read(const Raster& raster, int level, std::int64_t index, std::byte* block) const {
  const Size cells = images_.grid(level)[index].size();
  std::vector<TiffDirectory> directories;
  for (const TiffDirectory& image : images_.directories().first(images_.has_mask() ? 2 : 1)) {
    directories.push_back(image.resized(cells));
    directories.back().blocks.resize(directories.size() == 1 ? images_.value_pieces() : 1);
  }
  Buffer bytes = tiff_head(directories, true, "");
  for (std::size_t piece = 0; piece < images_.pieces(); ++piece) {
    const Extent extent = images_.extent(level, index, piece);
    Extent& copy =
        piece < images_.value_pieces() ? directories[0].blocks[piece] : directories[1].blocks[0];
    if (extent.bytes > 0) copy = {bytes.size(), extent.bytes};
    bytes.resize(bytes.size() + extent.bytes);
    file_.read(extent.offset, std::span(bytes).last(extent.bytes));
  }
  std::ranges::copy(tiff_head(directories, true, ""), bytes.begin());

  const MemoryFile file(bytes);
  const GdalMessages messages;
  const Dataset dataset(GDALOpen(file.name().c_str(), GA_ReadOnly));
  bool done = dataset != nullptr;
  for (std::size_t i = 0; done && i < raster.bands.size(); ++i) {
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), static_cast<int>(i) + 1);
    done = read_layer(band, whole(cells), values_in(raster, i, block)) &&
           (!images_.has_mask() ||
            read_layer(GDALGetMaskBand(band), whole(cells), mask_in(raster, i, block)));
  }
  messages.check(done, ErrorKind::output, "read", "a block that is written");
}

}  // namespace rasterproc
