// The four kinds of input.

#pragma once

#include <memory>
#include <mutex>

#include "io/read/file_source.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// Whether one source can serve both.
bool is_same_raster(const Input& a, const Input& b);

/// Some bands of the input's raster. What is not safe on several threads is read under the `turn`.
std::unique_ptr<BlockSource> source_for(const Input& input, const std::vector<BandRequest>& bands,
                                        std::mutex& caller_mutex, const Warn& warn);

/// Throws if the input is a piece of a raster that lacks some of these cells.
void check_holds(const Input& input, const Rect& cells);

/// The names of the rasters and files that reading it reads.
std::vector<std::string> files_under(const Input& input);

}  // namespace rasterproc
