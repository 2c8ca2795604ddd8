#include "io/tiff/writer.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "io/tiff/cog.hpp"

namespace rasterproc {
namespace {

/// A GeoTIFF has one mask, which must hide a cell that any band lacks.
void merge_masks(const Raster& raster, std::byte* block) {
  std::byte* merged = block + raster.mask_offset(0);
  const std::int64_t cells = raster.block.area();
  for (std::size_t band = 1; band < raster.bands.size(); ++band) {
    std::transform(merged, merged + cells, block + raster.mask_offset(band), merged,
                   std::bit_and());
  }
  for (std::size_t band = 1; band < raster.bands.size(); ++band) {
    std::copy_n(merged, cells, block + raster.mask_offset(band));
  }
}

}  // namespace

bool takes_encoding(const Raster& raster, const TiffSettings& settings) {
  return settings.is_compressed || settings.overviews > 0 || raster.bands.size() > 1 ||
         raster.bands[0].has_mask;
}

TiffWriter::TiffWriter(const std::filesystem::path& path, const std::filesystem::path& spool_path,
                       Raster raster, TiffSettings settings)
    : raster_(std::move(raster)),
      settings_(std::move(settings)),
      images_(path, raster_, settings_),
      encoder_(raster_, images_, settings_.omits_missing),
      overviews_(raster_, settings_.resampling),
      file_(path) {
  file_.resize(0);
  if (!settings_.is_compressed && !settings_.omits_missing) {
    const Bytes band = Bytes(size_of(raster_.bands[0].type)) * raster_.grid.size.area();
    std::ignore = needs_bigtiff((band * std::ssize(raster_.bands)).count());
  }
  if (settings_.is_cog) {
    spool_.emplace(spool_path);
    return;
  }
  // Uncompressed blocks are quicker to write and to read if they start on a page.
  const std::int64_t step = images_.grid(0).count() > 1 ? 4096 : 8;
  end_ = static_cast<std::uint64_t>(round_up(std::ssize(head(true)), step));
}

bool TiffWriter::encodes_in_parallel() const { return takes_encoding(raster_, settings_); }

Sink::Write TiffWriter::encode(const Rect& cells, std::byte* block) {
  if (images_.has_mask()) merge_masks(raster_, block);
  const auto encoded = std::make_shared<std::vector<EncodedBlock>>();
  encoded->push_back(encoder_.encode(0, cells, block));

  // Whoever adds the last quarter to a block of an overview goes on with that block.
  std::optional<Overviews::Block> made;
  if (images_.levels() > 1) made = overviews_.add(0, cells, block);
  for (int level = 1; made; ++level) {
    Overviews::Block current = *std::exchange(made, std::nullopt);
    encoded->push_back(encoder_.encode(level, current.cells, current.memory.get()));
    if (level + 1 < images_.levels())
      made = overviews_.add(level, current.cells, current.memory.get());
    overviews_.recycle(std::move(current));
  }
  return [this, encoded] {
    for (const EncodedBlock& each : *encoded) append(each);
  };
}

void TiffWriter::append(const EncodedBlock& block) {
  for (std::size_t piece = 0; piece < block.pieces.size(); ++piece) {
    const std::span bytes = block.pieces[piece];
    if (bytes.empty()) continue;
    std::ignore = needs_bigtiff(end_ + bytes.size());
    (spool_ ? *spool_ : file_).write(end_, bytes);
    images_.extent(block.level, block.index, piece) = {end_, bytes.size()};
    end_ += bytes.size();
  }
}

void TiffWriter::finish(const std::function<void()>& check_stop) {
  if (spool_) {
    end_ = copy_in_cog_order(images_, *spool_, file_, head(true).size(), check_stop);
  }
  file_.write(0, head(needs_bigtiff(end_)));
  file_.close();
}

Buffer TiffWriter::head(bool big) const {
  return tiff_head(images_.directories(), big,
                   settings_.is_cog ? cog_preamble(images_.has_mask()) : "");
}

/// Throws if it does, and must not be one.
bool TiffWriter::needs_bigtiff(std::uint64_t file_bytes) const {
  const bool is_large = file_bytes >= 4 * gib;
  if (is_large && settings_.big == false) {
    throw std::runtime_error("a TIFF of over 4 GiB must be a BigTIFF; leave out --co BIGTIFF=NO");
  }
  return settings_.big.value_or(is_large);
}

}  // namespace rasterproc
