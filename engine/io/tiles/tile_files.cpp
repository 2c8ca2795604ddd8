#include "io/tiles/tile_files.hpp"

#include <mutex>

#include "core/text.hpp"
#include "core/threads.hpp"
#include "io/publish/object_storage.hpp"

namespace rasterproc {
namespace {

WebTile tile_number(const TileRange& range, std::int64_t number) {
  return range.at({number / range.tiles.height, number % range.tiles.height});
}

}  // namespace

TileFiles::TileFiles(std::string pattern, const TileRange& top, int least_zoom, bool overwrites,
                     IsInput is_input)
    : pattern_(std::move(pattern)), overwrites_(overwrites), is_input_(std::move(is_input)) {
  for (int zoom = top.zoom; zoom >= least_zoom; --zoom) ranges_.push_back(top.at_zoom(zoom));
}

Location TileFiles::path_of(const WebTile& tile) const {
  const std::string path = replaced(pattern_, "{z}", std::to_string(tile.zoom));
  return replaced(replaced(path, "{x}", std::to_string(tile.x)), "{y}", std::to_string(tile.y));
}

void TileFiles::check_replaceable(const WebTile& tile) const {
  const Location path = path_of(tile);
  if (is_remote_ ? !object_may_exist(path, overwrites_) : !os::file_id(path)) return;
  if (is_input_(path)) fail(ErrorKind::usage, "{} is an input, and cannot be written over", path);
  if (!overwrites_)
    fail(ErrorKind::output, "{} exists; give `--overwrite` to replace the tiles", path);
  if (const auto reason = is_remote_ ? std::nullopt : os::why_not_replaceable(path))
    fail(ErrorKind::output, "cannot write {}: {}", path, *reason);
}

void TileFiles::check_some() const {
  const std::int64_t count = ranges_.back().tiles.area();
  for (std::int64_t number = 0; number < count; number += divide_up(count, 16))
    check_replaceable(tile_number(ranges_.back(), number));
}

void TileFiles::check_all(JobContext& context) const {
  for (const TileRange& range : ranges_) {
    for (std::int64_t number = 0; !is_remote_ && number < range.tiles.area(); ++number) {
      context.check_stop();
      check_replaceable(tile_number(range, number));
    }
  }
}

void TileFiles::put(const WebTile& tile, const std::string& image, const Location& made,
                    JobContext& context) const {
  const Location path = path_of(tile);
  std::error_code error;
  if (image.empty() && overwrites_)
    is_remote_ ? remove_object(path) : void(std::filesystem::remove(path, error));
  if (image.empty()) return;
  with_error_prefix(ErrorKind::output, "cannot write " + path.text(), [&] {
    os::File file(made);
    file.write(0, std::as_bytes(std::span(image)));
    file.close();
    if (is_remote_) return;
    if (!path.parent_path().empty()) std::filesystem::create_directories(path.parent_path(), error);
    if (overwrites_) os::copy_permissions(path, made);
    os::throw_if(os::rename_over(made, path));
  });
  if (!is_remote_) return;
  if (!overwrites_) check_replaceable(tile);
  upload(made, path, context);
  std::filesystem::remove(made, error);
}

void TileFiles::publish(TileDatabase& tiles, const Location& folder, int threads,
                        JobContext& context) const {
  constexpr int uploads_at_once = 16;
  std::mutex mutex;
  for (const TileRange& range : ranges_) {
    for_each_on_threads(static_cast<std::size_t>(range.tiles.area()),
                        is_remote_ ? uploads_at_once : threads, [&](std::size_t number) {
                          if (is_remote_) context.check_stop();
                          const WebTile tile =
                              tile_number(range, static_cast<std::int64_t>(number));
                          std::unique_lock lock(mutex);
                          const std::string image = tiles.image_of(tile);
                          lock.unlock();
                          put(tile, image, folder / std::to_string(tile.id()), context);
                        });
  }
}

}  // namespace rasterproc
