// The statistics of a whole raster that kernels and expressions ask for.
#pragma once

#include <memory>
#include <mutex>

#include "io/scratch/scratch_file.hpp"
#include "reduce/reducer.hpp"
#include "reduce/summary.hpp"

namespace rasterproc {

/// Takes NumPy's statistics of each band that it is given, or of all as one.
class RasterStatistics final : public Reducer {
 public:
  /// What it finds goes into the journal of the `file`, if there is one, for a later run.
  RasterStatistics(Raster raster, std::vector<Statistic> statistics, bool pools_bands,
                   std::unique_ptr<ScratchFile> file = nullptr);

  /// The most memory that it holds besides a block.
  static std::uint64_t most_bytes(const std::vector<Statistic>& statistics, std::size_t bands);
  static int most_passes(const std::vector<Statistic>& statistics);

  /// Whether a text is one of its measurements, and the measurement of all that some are of.
  static bool is_state(std::string_view text);
  static std::string merged(const std::vector<std::string>& states);

  /// After the last pass: the statistics of one band after another.
  [[nodiscard]] const std::vector<double>& results() const { return results_; }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;
  [[nodiscard]] BlockSet restored() const override;
  bool next_pass() override;
  [[nodiscard]] Measurement measurement() override;
  bool take(const Measurement& merged) override;

 private:
  void absorb(const std::vector<Summary>& more);

  Raster raster_;
  SummaryRequest request_;
  std::unique_ptr<ScratchFile> file_;
  BlockSet journalled_;
  std::mutex mutex_;  ///< Guards `summaries_` during a sweep.
  std::vector<Summary> summaries_;
  std::vector<double> results_;
};

}  // namespace rasterproc
