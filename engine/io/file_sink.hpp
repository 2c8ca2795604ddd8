#pragma once

#include <optional>

#include "core/fail.hpp"
#include "io/output_format.hpp"
#include "io/preview.hpp"
#include "io/staged_output.hpp"
#include "io/tiff/writer.hpp"

namespace rasterproc {

/// A raster file that appears under its name only when it is published.
class FileSink final : public Sink {
 public:
  /// `raster` is as for TiffWriter. Nothing that the `inputs` are made of is ever replaced.
  FileSink(const Output& output, OutputFormat format, const Raster& raster,
           std::vector<std::string> inputs, Warn warn);

  [[nodiscard]] const Raster& raster() const override { return writer_->raster(); }
  [[nodiscard]] bool encodes_in_parallel() const override { return writer_->encodes_in_parallel(); }
  Write encode(const Rect& cells, std::byte* block) override;

  /// After every block is written. `check_stop` is called now and then, and may throw.
  void finish(int threads, const std::function<void()>& check_stop);
  void publish();

 private:
  [[nodiscard]] std::filesystem::path tiff_path() const;

  std::string path_;
  OutputFormat format_;
  Warn warn_;
  StagedOutput staged_;
  std::optional<Preview> preview_;
  std::optional<TiffWriter> writer_;
};

}  // namespace rasterproc
