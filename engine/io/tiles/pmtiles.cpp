#include "io/tiles/pmtiles.hpp"

#include <libdeflate.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

constexpr std::uint64_t pmtiles_header_bytes = 127;
/// A reader's first request is for this much, which must hold the header and the root directory.
constexpr std::uint64_t first_request_bytes = 16384;
/// Even with ten bytes each, so many entries fit in that.
constexpr std::int64_t most_root_entries = 1000;

struct DirectoryEntry {
  std::uint64_t id;
  std::uint64_t run;  ///< How many tiles from that one on have these bytes. 0 for a leaf directory.
  std::uint64_t length;
  std::uint64_t offset;
};

std::string gzipped(std::string_view plain) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), plain.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), plain.data(), plain.size(),
                                         packed.data(), packed.size()));
  return packed;
}

std::string directory_of(const std::vector<DirectoryEntry>& entries) {
  std::string bytes;
  const auto add_varint = [&](std::uint64_t number) {
    for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
    bytes += static_cast<char>(number);
  };
  add_varint(entries.size());
  for (std::uint64_t last = 0; const DirectoryEntry& entry : entries)
    add_varint(entry.id - std::exchange(last, entry.id));
  for (const DirectoryEntry& entry : entries) add_varint(entry.run);
  for (const DirectoryEntry& entry : entries) add_varint(entry.length);
  for (std::optional<std::uint64_t> end; const DirectoryEntry& entry : entries) {
    add_varint(entry.offset == end ? 0 : entry.offset + 1);
    end = entry.offset + entry.length;
  }
  return gzipped(bytes);
}

/// The file has the header and the root, and then the tiles, the metadata and the leaves.
class PmtilesWriter {
 public:
  PmtilesWriter(const Location& path, std::int64_t tiles)
      : file_(path),
        leaves_(os::File::temporary(path.parent_path())),
        leaf_entries_(static_cast<std::size_t>(
            std::max<std::int64_t>(4096, divide_up(tiles, most_root_entries)))) {}

  void add(std::uint64_t id, std::string_view image) {
    ++addressed_;
    const std::uint64_t offset = offset_for(image);
    if (!entries_.empty() && entries_.back().offset == offset &&
        entries_.back().id + entries_.back().run == id) {
      ++entries_.back().run;
      return;
    }
    if (entries_.size() == leaf_entries_) end_leaf();
    entries_.push_back({id, 1, image.size(), offset});
    ++entry_count_;
  }

  void finish(const TileMetadata& metadata, TileFormat::Image image) {
    if (!root_.empty() || std::ssize(entries_) > most_root_entries) end_leaf();
    const std::string root = directory_of(root_.empty() ? entries_ : root_);
    if (pmtiles_header_bytes + root.size() > first_request_bytes)
      fail(ErrorKind::output, "its root directory is too large");
    const std::string about =
        gzipped(nlohmann::json(metadata.items)
                    .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    const std::uint64_t about_offset = first_request_bytes + tile_bytes_;
    const std::uint64_t leaves_offset = about_offset + about.size();
    put(about_offset, about);
    for (std::uint64_t done = 0; done < leaf_bytes_;) {
      std::string piece(std::min<std::uint64_t>(leaf_bytes_ - done, 1 << 20), '\0');
      leaves_.read(done, std::as_writable_bytes(std::span(piece)));
      put(leaves_offset + std::exchange(done, done + piece.size()), piece);
    }

    std::string header = "PMTiles\3";
    const auto add_number = [&](auto number, int bytes) {
      for (int i = 0; i < bytes; ++i) header += static_cast<char>(number >> 8 * i);
    };
    for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
             pmtiles_header_bytes, root.size(), about_offset, about.size(), leaves_offset,
             leaf_bytes_, first_request_bytes, tile_bytes_, addressed_, entry_count_, contents_})
      add_number(number, 8);
    constexpr int clustered = 1;
    constexpr int gzip = 2;
    constexpr int uncompressed = 1;
    for (const int number : {clustered, gzip, uncompressed, static_cast<int>(image),
                             metadata.least_zoom, metadata.most_zoom})
      add_number(number, 1);
    for (const double degrees : metadata.bounds) add_number(std::llround(degrees * 1e7), 4);
    add_number(metadata.least_zoom, 1);
    for (const std::size_t axis : {0U, 1U})
      add_number(std::llround((metadata.bounds.at(axis) + metadata.bounds.at(axis + 2)) / 2 * 1e7),
                 4);
    put(0, header + root);
    file_.close();
  }

 private:
  void put(std::uint64_t offset, std::string_view bytes) {
    file_.write(offset, std::as_bytes(std::span(bytes)));
  }

  /// Tiles of one colour, as of a sea, are small, and there are few different ones.
  std::uint64_t offset_for(std::string_view image) {
    if (const auto known = small_tiles_.find(image); known != small_tiles_.end())
      return known->second;
    if (image.size() < 4096 && small_tiles_.size() < 1024) small_tiles_.emplace(image, tile_bytes_);
    put(first_request_bytes + tile_bytes_, image);
    ++contents_;
    return std::exchange(tile_bytes_, tile_bytes_ + image.size());
  }

  void end_leaf() {
    const std::string leaf = directory_of(entries_);
    root_.push_back({entries_[0].id, 0, leaf.size(), leaf_bytes_});
    leaves_.write(std::exchange(leaf_bytes_, leaf_bytes_ + leaf.size()),
                  std::as_bytes(std::span(leaf)));
    entries_.clear();
  }

  os::File file_;
  os::File leaves_;
  std::size_t leaf_entries_;
  std::vector<DirectoryEntry> root_;
  std::vector<DirectoryEntry> entries_;  ///< Those since the last leaf.
  std::map<std::string, std::uint64_t, std::less<>> small_tiles_;
  std::uint64_t tile_bytes_ = 0;
  std::uint64_t leaf_bytes_ = 0;
  std::uint64_t addressed_ = 0;
  std::uint64_t entry_count_ = 0;
  std::uint64_t contents_ = 0;
};

}  // namespace

void write_pmtiles(TileDatabase& tiles, const TileMetadata& metadata, TileFormat::Image image,
                   const Location& path, JobContext& context) {
  PmtilesWriter writer(path, tiles.count());
  tiles.for_each([&](std::int64_t id, std::string_view bytes) {
    context.check_stop();
    writer.add(static_cast<std::uint64_t>(id), bytes);
  });
  writer.finish(metadata, image);
}

}  // namespace rasterproc
