#pragma once

#include <functional>
#include <memory>

#include "core/fail.hpp"
#include "io/output_format.hpp"
#include "io/staged_output.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// A raster file that appears under its name only when commit() succeeds.
class FileSink : public Sink {
 public:
  /// `raster` has the format's block size, and bands of one type that all have masks or none.
  static std::unique_ptr<FileSink> create(const Output& output, const OutputFormat& format,
                                          const Raster& raster, std::vector<std::string> inputs,
                                          Warn warn);

  /// After every block is written. `check_stop` is called now and then, and may throw.
  virtual void commit(const std::function<void()>& check_stop) = 0;
};

}  // namespace rasterproc
