#pragma once

#include <optional>

#include "core/location.hpp"
#include "io/publish/atomic_output.hpp"
#include "io/tiff/writer.hpp"
#include "io/write/output_format.hpp"
#include "io/write/zarr_chunks.hpp"
#include "raster/statistics.hpp"
#include "raster/thumbnail.hpp"

namespace rasterproc {

/// What an output's folder holds of the job's earlier phases. A FileSink leaves it alone.
constexpr std::string_view phases_folder_name = "phases";
constexpr std::string_view journal_name = "journal";

/// What a FileSink needs to know about the job that writes to it.
struct FileOrigin {
  IsInput is_input;
  /// Everything that the cells depend on, as the given release of rasterproc journals it.
  std::function<Fingerprint(std::string_view release)> fingerprint;
  bool resumes = false;
  Location temp_dir{};          ///< See AtomicOutput.
  bool is_one_of_many = false;  ///< Whether the job writes a file for each of a set.
  std::function<bool()> is_worth_saving = [] { return true; };  ///< See WorkFolder.
};

/// That of the journal of an unfinished output. It is empty if there is none to resume.
Fingerprint fingerprint_of_unfinished(const std::string& path, const Location& temp_dir);

/// Throws if anything has changed since an earlier run left the output at `path` unfinished.
void check_can_resume(const std::string& path, const Fingerprint& earlier, const FileOrigin& origin,
                      JobContext& context);

/// Writes an output that is given by its path. The file appears there only when it is published.
class FileSink final : public Destination {
 public:
  /// `files` must outlive it, and `raster` is as for TiffWriter. Refuses to resume an earlier run
  /// whose fingerprint differs.
  FileSink(const Output& output, AtomicOutput& files, OutputFormat format, const Raster& raster,
           const FileOrigin& origin, JobContext& context);

  [[nodiscard]] const Raster& raster() const override { return writer_->raster(); }
  Write encode(const Rect& cells, std::byte* block) override;

  [[nodiscard]] BlockSet restored() const override { return writer_->restored(); }
  std::vector<Location> finish(int threads) override;
  void publish() override;

  /// For each band, if they are asked for.
  [[nodiscard]] const std::vector<Statistics>& statistics() const { return statistics_; }

 private:
  [[nodiscard]] Location tiff_path() const;
  std::vector<Journal::Entry> take_over_folder(const FileOrigin& origin);
  void create_writer(const Raster& raster, const Fingerprint& fingerprint);
  void restore(std::span<const Journal::Entry> entries);
  void count(const std::vector<Statistics>& block);
  void record_statistics();

  std::string path_;
  bool syncs_;
  OutputFormat format_;
  bool is_one_of_many_;
  JobContext& context_;
  AtomicOutput& output_;
  std::optional<AtomicOutput> preview_;
  std::optional<Thumbnail> thumbnail_;  ///< Gathers the cells for `preview_`.
  std::vector<Statistics> statistics_;
  std::optional<Journal> journal_;
  std::optional<TiffWriter> writer_;
  /// If set, it takes the blocks. `writer_` then has only those that a later run is to take up.
  std::optional<ZarrChunks> chunks_;
  std::function<bool()> is_worth_saving_;
};

}  // namespace rasterproc
