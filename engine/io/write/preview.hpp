#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/publish/atomic_output.hpp"
#include "raster/thumbnail.hpp"

namespace rasterproc {

/// A PNG thumbnail of a raster that is being written. It appears only when it is published.
class Preview {
 public:
  /// All arguments but the raster are as for AtomicOutput.
  Preview(const std::string& path, bool overwrite, IsInput is_input, const Raster& raster,
          const Location& temp_dir);

  void add(const Rect& cells, const std::byte* block) { thumbnail_.add(cells, block); }
  /// Returns the files that publish() will put in place.
  std::vector<Location> finish();
  void publish(JobContext& context) { output_.publish(context); }

 private:
  std::string path_;
  AtomicOutput output_;
  Thumbnail thumbnail_;
};

}  // namespace rasterproc
