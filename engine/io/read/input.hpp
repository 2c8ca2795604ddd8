// The kinds of input: a path, a set of files, an open dataset, an array and a Source. Only
// input.cpp tells them apart, so a new kind goes there. A new file format needs only a GDAL driver.
#pragma once

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/read/file_set.hpp"
#include "io/vector/features.hpp"
#include "raster/raster.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// An input's open raster, and what the rest of the engine needs to know of its origin.
struct OpenedInput {
  std::string name;  ///< For messages.
  /// The grid, and what the cells mean. The source may hold them in another type.
  Raster raster{};
  std::shared_ptr<FileSet> set{};  ///< The files, if it is a mosaic of a set.
  /// Reads the cells on the job's grid. For a set it is null until bring_to_grid().
  std::shared_ptr<BlockSource> source{};
  std::shared_ptr<BlockSource> origin{};     ///< What was opened, which knows if that has changed.
  std::optional<Resampling> resampled_by{};  ///< Set if its cells are not the job's own.
  bool is_path = false;                      ///< Whether a later job can open it again.
  bool reads_overviews = false;   ///< Whether an open option asks for one of the file's overviews.
  DatasetFiles files{};           ///< Empty unless it is a path or a dataset on a disk.
  const void* dataset = nullptr;  ///< The caller's GDAL handle, if it is one.
  std::vector<ConstView> memory{};  ///< The caller's cells and mask, if it is an array.
  std::optional<Rect> held{};       ///< The only cells that can be read, if it is an array.
  std::string stamp{};              ///< The files' change stamp, once stamp_files has taken it.
  /// Does to another view of its cells on the job's grid what has been done to its heights.
  std::function<std::shared_ptr<BlockSource>(std::shared_ptr<BlockSource>)> converted =
      std::identity();
  /// Only for a PlainVrt: its `parts_under`, and the parts that `stamp` covers.
  std::function<std::vector<std::string>(const Rect&)> parts_under{};
  std::optional<DatasetFiles> parts_read{};
  std::shared_ptr<Features> features{};  ///< Set if its cells are burnt from those.

  /// Whether its cells come from a server, and several blocks can be asked for at once.
  [[nodiscard]] bool is_read_ahead() const;

  /// Takes the stamp of the files that those cells of the job's grid may come from.
  void stamp_files(const Rect& cells);
  /// Throws InputChanged if a file on a disk has changed since stamp_files. Of a set's files, only
  /// those under `cells` are looked at.
  void check_files_unchanged(const Rect& cells) const;
};

/// Whether two inputs name the same raster, so that one OpenedInput can serve both.
bool is_same_raster(const Input& a, const Input& b);

/// Opens the input's raster for reading those `bands`. One that `is_layer` of a stack of files is
/// open only while the opener's cache has room for it.
OpenedInput open_input(const Input& input, const std::vector<BandRequest>& bands, bool is_layer,
                       const Opener& opener);

/// Opens the mosaic of a set's `files`.
OpenedInput open_mosaic(const Input& input, const std::vector<std::string>& files,
                        const std::vector<BandRequest>& bands, const Opener& opener);

}  // namespace rasterproc
