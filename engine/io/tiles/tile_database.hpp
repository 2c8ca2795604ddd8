#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "core/location.hpp"
#include "core/stopwatch.hpp"
#include "io/tiles/web_tiles.hpp"

namespace rasterproc {
namespace sqlite {
class Database;
}

/// What a map's readers are told of it.
struct TileMetadata {
  std::array<double, 4> bounds;  ///< See bounds_in_degrees().
  int least_zoom = 0;
  int most_zoom = 0;
  std::map<std::string, std::string> items{};  ///< Those of MBTiles that are text.
};

/// The tiles of an unfinished output, for one thread at a time. It is an MBTiles file whose rows
/// are in PMTiles' order, and from which the other forms are copied. What was added up to a second
/// before a kill survives it.
class TileDatabase {
 public:
  using Take = std::function<void(std::int64_t id, std::string_view image)>;

  /// Takes up the file, if it exists. Messages call it `name`.
  TileDatabase(const Location& file, const std::string& name);
  ~TileDatabase();

  void add(const WebTile& tile, std::string_view image);
  /// Notes that all the tiles within one have been added, with its canvas for those above it.
  void add_finished(const WebTile& tile, std::span<const std::byte> canvas);
  void for_each_finished(int zoom, std::span<std::byte> canvas,
                         const std::function<void(const WebTile&)>& take);
  void commit();

  [[nodiscard]] std::int64_t count();
  /// Empty if there is none.
  [[nodiscard]] std::string image_of(const WebTile& tile);
  /// In the order of their ids.
  void for_each(const Take& take);

  /// Leaves the file as readers of MBTiles take it.
  void finish_as_mbtiles(const TileMetadata& metadata);

 private:
  std::unique_ptr<sqlite::Database> database_;
  Stopwatch since_commit_;
};

}  // namespace rasterproc
