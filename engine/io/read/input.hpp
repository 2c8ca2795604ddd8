// The kinds of input: a path, an open dataset, an array and a Source. Only input.cpp tells them
// apart, so a new kind goes there. A new file format needs only a GDAL driver.
#pragma once

#include "io/gdal/dataset_files.hpp"
#include "io/read/file_source.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// An input's raster, open, with all that the rest of the engine asks about where it came from.
struct OpenedInput {
  std::string name;  ///< For messages.
  std::unique_ptr<BlockSource> source;
  bool is_path = false;           ///< Whether it can be opened again, by a later job.
  bool reads_overviews = false;   ///< Whether an open option asks for one of the file's overviews.
  DatasetFiles files{};           ///< None, unless it is a path or a dataset on a disk.
  const void* dataset = nullptr;  ///< The caller's GDAL handle, if it is one.
  std::vector<ConstView> memory{};  ///< The caller's cells and mask, if it is an array.
  std::optional<Rect> held{};       ///< The only cells that can be read, if it is an array.
};

/// Whether one OpenedInput can serve both.
bool is_same_raster(const Input& a, const Input& b);

/// Opens the input's raster, to read those bands of it.
OpenedInput open_input(const Input& input, const std::vector<BandRequest>& bands,
                       JobContext& context);

}  // namespace rasterproc
