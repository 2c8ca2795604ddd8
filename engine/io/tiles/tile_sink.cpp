#include "io/tiles/tile_sink.hpp"

#include <algorithm>

#include "io/tiles/pmtiles.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view tile_database_name = "tiles";

/// The zoom at which one tile could hold all those cells of the highest.
int zoom_that_holds(Size cells, int top, std::int64_t side) {
  while (top > 0 && std::max(cells.width, cells.height) > side) {
    --top;
    side *= 2;
  }
  return top;
}

}  // namespace

TileSink::TileSink(const Output& output, const TileFormat& format, AtomicOutput& files,
                   Raster raster, const Rect& shown, double height_metres, const FileOrigin& origin,
                   JobContext& context)
    : output_(output),
      format_(format),
      files_(files),
      raster_(std::move(raster)),
      shown_(shown),
      context_(context),
      top_(TileRange::of_grid(raster_.grid, format.side)),
      least_zoom_(output.zooms ? output.zooms->least
                               : zoom_that_holds(shown.size(), top_.zoom, format.side)),
      painter_(raster_, output, format, height_metres),
      overviews_({{{format.side << top_.zoom, format.side << top_.zoom}},
                  painter_.canvas_bands(),
                  raster_.block},
                 raster_.bands[0].resampling) {
  if (format.container == TileFormat::Container::files) {
    // An earlier run may have been killed while it put its tiles in place.
    const bool may_have_begun = origin.resumes && os::file_id(files.scratch("publishing"));
    as_files_
        .emplace(output.name(), top_, least_zoom_, output.overwrite || may_have_begun,
                 origin.is_input)
        .check_some();
  }
  take_over_folder(origin);
  database_.emplace(files_.scratch(tile_database_name), output.name());
  restore();
}

// If the job has been stopped, its folder may be kept.
TileSink::~TileSink() {
  try {
    if (database_) database_->commit();
  } catch (const Error&) {
    // A resume then makes the last second's tiles again.
  }
}

void TileSink::take_over_folder(const FileOrigin& origin) {
  with_error_prefix(ErrorKind::output, "cannot write " + output_.name(), [&] {
    const auto earlier =
        origin.resumes ? Journal::read(files_.scratch(journal_name)) : std::nullopt;
    if (earlier) {
      check_can_resume(output_.name(), earlier->fingerprint, origin, context_);
    } else {
      files_.folder().clear(phases_folder_name);
    }
    files_.clear_files();
    const Journal begun(files_.scratch(journal_name), origin.fingerprint(version()));
  });
}

void TileSink::restore() {
  Buffer canvas = blank_;
  database_.value().for_each_finished(
      top_.zoom - patch_levels_, canvas, [&](const WebTile& ancestor) {
        context_.check_stop();
        for (const WebTile& tile : ancestor.descendants(patch_levels_)) {
          const auto [x, y] = top_.place_of(tile);
          if (top_.contains(tile)) restored_.insert(y * top_.tiles.width + x);
        }
        Images images;
        ascend(ancestor, canvas.data(), images);
        patches_.clear();
        for (const auto& [tile, image] : images) database_.value().add(tile, image);
      });
}

void TileSink::ascend(const WebTile& tile, const std::byte* canvas, Images& images) {
  const int level = top_.zoom - tile.zoom;
  if (std::string image = tile.zoom >= least_zoom_ ? painter_.image_of(canvas) : ""; !image.empty())
    images.emplace_back(tile, std::move(image));
  if (level == patch_levels_) {
    const std::scoped_lock lock(mutex_);
    patches_[tile.id()].canvas.assign(canvas, canvas + blank_.size());
  }
  if (level >= patch_levels_ && tile.zoom <= least_zoom_) return;

  const auto shrink = [&, side = format_.side](const WebTile& quarter, const std::byte* cells) {
    return overviews_.add(level, {quarter.x * side, quarter.y * side, side, side}, cells);
  };
  // The first of four that is computed brings in those that never will be.
  const auto is_computed = std::bind_front(&TileRange::contains, top_.at_zoom(tile.zoom));
  const std::vector<WebTile> quarters = tile.ancestor(1).descendants(1);
  for (const WebTile& quarter : quarters) {
    if (*std::ranges::find_if(quarters, is_computed) == tile && !is_computed(quarter))
      shrink(quarter, blank_.data());
  }
  if (std::optional<Overviews::Block> parent = shrink(tile, canvas)) {
    ascend(tile.ancestor(1), parent->memory.get(), images);
    overviews_.recycle(std::move(*parent));
  }
}

BlockSink::Write TileSink::encode(const Rect& cells, std::byte* block) {
  const WebTile tile = top_.at({cells.x / format_.side, cells.y / format_.side});
  Images images;
  ascend(tile,
         painter_.canvas_of(block, moved(intersection(shown_, cells), -cells.x, -cells.y)).data(),
         images);
  return [this, tile, images = std::move(images)] {
    for (const auto& [made, image] : images) database_.value().add(made, image);
    count_written(tile);
  };
}

// Each image of a patch comes with one of its tiles, though not always with the last.
void TileSink::count_written(const WebTile& tile) {
  const WebTile ancestor = tile.ancestor(patch_levels_);
  const auto computed = std::ranges::count_if(ancestor.descendants(patch_levels_),
                                              std::bind_front(&TileRange::contains, top_));
  std::unique_lock lock(mutex_);
  if (++patches_[ancestor.id()].written_tiles < computed) return;
  const auto patch = patches_.extract(ancestor.id());
  lock.unlock();
  database_.value().add_finished(ancestor, patch.mapped().canvas);
}

TileMetadata TileSink::metadata() const {
  TileMetadata about{bounds_in_degrees(cropped(raster_.grid, shown_)), least_zoom_, top_.zoom,
                     format_.metadata};
  about.items.insert({{"name", Location(output_.name()).stem()},
                      {"type", "overlay"},
                      {"format", std::string(format_.extension())},
                      {"tileSize", std::to_string(format_.side)}});
  if (output_.encoding) about.items["encoding"] = to_string(*output_.encoding);
  for (const auto& item : raster_.metadata) {
    if (item.first.starts_with("RASTERPROC_")) about.items.insert(item);
  }
  return about;
}

std::vector<Location> TileSink::finish(int threads) {
  threads_ = threads;
  TileDatabase& tiles = database_.value();
  tiles.commit();
  if (as_files_) {
    as_files_->check_all(context_);
    return {};
  }
  with_error_prefix(ErrorKind::output, "cannot write " + output_.name(), [&] {
    if (format_.container == TileFormat::Container::pmtiles)
      return write_pmtiles(tiles, metadata(), format_.image, files_.file(), context_);
    tiles.finish_as_mbtiles(metadata());
    database_.reset();
    os::throw_if(os::rename_over(files_.scratch(tile_database_name), files_.file()));
  });
  return files_.prepare(output_.sync);
}

void TileSink::publish() {
  if (!as_files_) {
    database_.reset();
    return files_.publish(context_);
  }
  os::File(files_.scratch("publishing")).close();
  as_files_->publish(database_.value(), files_.file().parent_path(), threads_, context_);
  database_.reset();
  files_.folder().keep(false);
}

}  // namespace rasterproc
