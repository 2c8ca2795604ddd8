#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/mosaic/joined_warp.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "io/read/file_source.hpp"

namespace rasterproc {

/// What a job lends to the opening of its inputs. It outlives them.
struct Opener {
  JobContext& context;
  PartCache& cache;
  int threads = 1;
  /// Opens a raster's file, or a job's.
  std::function<std::unique_ptr<BlockSource>(const std::string&, const FileRequest&)> open_file{};
  bool takes_overviews = false;  ///< Whether `open_file` may open a file's overview.

  /// How many files to open at once, if they are stored where `path` is.
  [[nodiscard]] int threads_for(const std::string& path) const;
};

/// The files of a mosaic. Each is opened once to learn its place, and then only when it is read.
class FileSet {
 public:
  struct Member {
    std::string path;
    Size size{};
    GeoTransform transform{};
    std::size_t crs = 0;     ///< Its place among the set's CRSs, of which there are few.
    std::string version{};   ///< See BlockSource::remote_version.
    std::string stamp{};     ///< The change stamp of its files.
    bool is_output = false;  ///< Whether rasterproc has written it.
    Rect cells{};            ///< Where it lies on the job's grid, once source_on() has been called.
  };

  /// Throws if a file cannot be read, or has no place. Messages call the set `name`.
  FileSet(std::string name, const std::vector<std::string>& paths, FileRequest request,
          const Opener& opener);

  /// The mosaic on the first file's lattice, with bands that describe the cells of all files.
  [[nodiscard]] const Raster& raster() const { return raster_; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<Crs>& systems() const { return systems_; }

  [[nodiscard]] bool is_on_one_lattice() const { return runs_.size() == 1; }

  /// A grid in `crs` for each lattice of the files, in their order, that holds the files on it.
  [[nodiscard]] std::vector<Grid> lattices_in(const Crs& crs) const;

  /// Throws unless all files lie on the first one's lattice.
  void check_one_lattice() const;

  /// The paths of the first two files that cover the very same cells, if any do.
  [[nodiscard]] std::optional<std::pair<std::string, std::string>> twins() const;

  /// The mosaic on that grid. Files that follow each other on another lattice are joined first, and
  /// resampled as one, so that no seam shows between them. The set must outlive the source.
  std::unique_ptr<BlockSource> source_on(const Grid& grid, Resampling resampling);

  /// Whether another file has some of that file's cells of the job's grid.
  [[nodiscard]] bool is_overlapped(std::size_t file) const;

  /// The mosaic as the output for one of its files sees it. Any thread may use it.
  struct OwnView {
    std::shared_ptr<BlockSource> source;  ///< Like source_on()'s, but with that file on top.
    /// Row by row, which of some cells another file has and that one lacks. Empty if none can be.
    std::function<std::vector<bool>(const Rect&)> foreign_cells;
  };
  /// Only `cells` of the job's grid can be read from it. For use after source_on().
  [[nodiscard]] OwnView view_for(std::size_t file, const Rect& cells) const;

  /// Text that changes if a file under those cells of the job's grid does, or one comes or goes.
  [[nodiscard]] std::string stamp_under(const Rect& cells) const;

  /// Throws InputChanged if a file on a disk under those cells has changed since it was opened.
  void check_unchanged_under(const Rect& cells) const;

 private:
  /// Files that follow each other on one lattice.
  struct Run {
    std::size_t first = 0;
    std::size_t end = 0;
    Grid grid{};  ///< The smallest that holds all the files.
    /// The cells of the job's grid that it may reach, if it is resampled to that.
    std::optional<Rect> warped_cells{};
  };

  void describe(std::size_t index, std::mutex& mutex);
  void merge_bands(const std::vector<Band>& more, const std::string& path);
  void gather_longitudes();
  void find_runs();
  static Rect cells_on(const Grid& grid, const Grid& own, const std::string& name);
  [[nodiscard]] Grid grid_of(std::size_t index) const;
  [[nodiscard]] std::shared_ptr<BlockSource> reopen(std::size_t index) const;
  [[nodiscard]] const Run& run_of(std::size_t file) const;
  void place(std::span<const std::size_t> files, MosaicPlan& plan) const;
  /// The mosaic of those files on the job's grid, with the last on top.
  [[nodiscard]] MosaicPlan plan_of(std::span<const std::size_t> files, const NewKey& new_key) const;
  [[nodiscard]] MosaicPlan empty_plan(const Grid& grid) const;
  void align_blocks(MosaicPlan& plan) const;

  std::string name_;
  FileRequest request_;
  const Opener& opener_;
  std::vector<Member> members_;
  std::vector<Crs> systems_;
  std::vector<Run> runs_;
  Raster raster_;
  bool needs_doubles_ = false;
  PartCache::Demand demand_;  ///< What all the files together ask of the cache.
  Raster on_grid_;            ///< The layout of the source that source_on() has made.
  Resampling resampling_ = Resampling::nearest;
  PartCache::Key first_key_ = 0;  ///< The first file's key in the cache. The others follow it.
};

/// The cells of `lattice` that cover all of some grids of the same CRS.
Rect cells_under_all(const GeoTransform& lattice, const std::vector<Grid>& grids);

/// Places a raster on the lattice of a mosaic, and on a geographic one also a turn to each side.
void add_placements(std::size_t part, const Rect& cells, MosaicPlan& plan);

}  // namespace rasterproc
