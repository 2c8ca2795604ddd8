#include "io/tiles/tile_database.hpp"

#include <fmt/ranges.h>
#include <zstd.h>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "io/vector/sqlite.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

const Location& created(const Location& file, const std::string& name) {
  with_error_prefix(ErrorKind::output, "cannot write " + name, [&] { os::File(file).close(); });
  return file;
}

}  // namespace

TileDatabase::TileDatabase(const Location& file, const std::string& name)
    : database_(std::make_unique<sqlite::Database>(created(file, name), name)) {
  database_->run(R"(
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA synchronous = OFF;
    PRAGMA application_id = 0x4d504258;
    BEGIN;
    CREATE TABLE IF NOT EXISTS metadata (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB);
    CREATE UNIQUE INDEX IF NOT EXISTS tile_index ON tiles (zoom_level, tile_column, tile_row);
    CREATE TABLE IF NOT EXISTS finished (place INTEGER PRIMARY KEY, canvas BLOB))");
}

TileDatabase::~TileDatabase() = default;

void TileDatabase::add(const WebTile& tile, std::string_view image) {
  database_->run(
      "INSERT OR REPLACE INTO tiles (rowid, zoom_level, tile_column, tile_row, tile_data) VALUES "
      "(?, ?, ?, ?, ?)",
      [&](sqlite::Binder& values) {
        const std::int64_t from_south = (std::int64_t{1} << tile.zoom) - 1 - tile.y;
        for (const std::int64_t number : {tile.id(), std::int64_t{tile.zoom}, tile.x, from_south})
          values.add(number);
        values.add_bytes(image);
      });
}

void TileDatabase::add_finished(const WebTile& tile, std::span<const std::byte> canvas) {
  std::string packed(ZSTD_compressBound(canvas.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), canvas.data(), canvas.size(), 1));
  database_->run("INSERT OR REPLACE INTO finished VALUES (?, ?)", [&](sqlite::Binder& values) {
    values.add(tile.y << most_zoom | tile.x);
    values.add_bytes(packed);
  });
  if (since_commit_.seconds() >= 1) commit();
}

void TileDatabase::for_each_finished(int zoom, std::span<std::byte> canvas,
                                     const std::function<void(const WebTile&)>& take) {
  database_->run(
      "SELECT place, canvas FROM finished", {}, [&](std::int64_t place, std::string_view packed) {
        if (ZSTD_decompress(canvas.data(), canvas.size(), packed.data(), packed.size()) ==
            canvas.size())
          take({zoom, place % (std::int64_t{1} << most_zoom), place >> most_zoom});
      });
}

void TileDatabase::commit() {
  database_->run("COMMIT; BEGIN");
  since_commit_ = {};
}

std::int64_t TileDatabase::count() {
  return parse_integer(database_->run("SELECT count(*) FROM tiles").at(0));
}

std::string TileDatabase::image_of(const WebTile& tile) {
  std::string image;
  database_->run(
      "SELECT rowid, tile_data FROM tiles WHERE rowid = ?",
      [&](sqlite::Binder& values) { values.add(tile.id()); },
      [&](std::int64_t, std::string_view bytes) { image = bytes; });
  return image;
}

void TileDatabase::for_each(const Take& take) {
  database_->run("SELECT rowid, tile_data FROM tiles ORDER BY rowid", {}, take);
}

void TileDatabase::finish_as_mbtiles(const TileMetadata& metadata) {
  const auto [west, south, east, north] = metadata.bounds;
  std::map<std::string, std::string> items = metadata.items;
  items["bounds"] = fmt::format("{}", fmt::join(metadata.bounds, ","));
  items["center"] =
      fmt::format("{},{},{}", (west + east) / 2, (south + north) / 2, metadata.least_zoom);
  items["minzoom"] = std::to_string(metadata.least_zoom);
  items["maxzoom"] = std::to_string(metadata.most_zoom);
  for (const auto& item : items) {
    database_->run(
        "INSERT OR REPLACE INTO metadata VALUES (?, ?)",
        [name = FieldValue(item.first), value = FieldValue(item.second)](sqlite::Binder& values) {
          values.add(name);
          values.add(value);
        });
  }
  database_->run("DROP TABLE finished; PRAGMA incremental_vacuum; COMMIT");
}

}  // namespace rasterproc
