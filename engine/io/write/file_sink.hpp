#pragma once

#include <optional>

#include "core/fail.hpp"
#include "io/publish/atomic_output.hpp"
#include "io/tiff/writer.hpp"
#include "io/write/output_format.hpp"
#include "io/write/preview.hpp"

namespace rasterproc {

/// What a file needs to know of the job that makes it.
struct FileOrigin {
  IsInput is_input;
  /// All that the cells depend on, as that release of rasterproc records it in a journal.
  std::function<Fingerprint(std::string_view release)> fingerprint;
  bool resumes = false;
};

/// A raster file that appears under its name only when it is published.
class FileSink final : public Destination {
 public:
  /// `raster` is as for TiffWriter. Refuses to resume an earlier run whose fingerprint differs.
  FileSink(const Output& output, OutputFormat format, const Raster& raster, FileOrigin origin,
           JobContext& context);

  [[nodiscard]] const Raster& raster() const override { return writer_->raster(); }
  Write encode(const Rect& cells, std::byte* block) override;

  [[nodiscard]] BlockSet restored() const override { return writer_->restored(); }
  std::vector<std::filesystem::path> finish(int threads) override;
  void publish() override;
  /// A sink that has resumed is kept anyway.
  void keep() override { output_.keep(true); }

 private:
  [[nodiscard]] std::filesystem::path tiff_path() const;
  std::vector<Journal::Entry> take_over_folder();
  void check_fingerprint(const Fingerprint& earlier) const;
  void create_writer(const Raster& raster);
  void restore(std::span<const Journal::Entry> entries);

  std::string path_;
  bool syncs_;
  OutputFormat format_;
  FileOrigin origin_;
  JobContext& context_;
  AtomicOutput output_;
  std::optional<Preview> preview_;
  std::optional<Journal> journal_;
  std::optional<TiffWriter> writer_;
};

}  // namespace rasterproc
