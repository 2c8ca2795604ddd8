#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "io/read/file_source.hpp"
#include "pipeline/pipeline.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// A job's inputs, open and known to share a grid. Input n goes into plane n.
class Inputs {
 public:
  /// There is at least one. `turn` is as for source_for.
  Inputs(const std::vector<Input>& inputs, std::mutex& caller_mutex, const Warn& warn);

  [[nodiscard]] const Grid& grid() const { return sources_.front()->raster().grid; }
  /// More than the job has, if it is for all bands.
  [[nodiscard]] std::size_t count() const { return bands_.size(); }
  [[nodiscard]] const Band& band(std::size_t input) const { return bands_[input]; }
  /// A type among the inputs that single precision would round, if there is one.
  [[nodiscard]] std::optional<PixelType> wide_type() const;

  [[nodiscard]] const std::vector<std::unique_ptr<BlockSource>>& sources() const {
    return sources_;
  }
  /// `edges` has a rule for each input.
  [[nodiscard]] std::vector<SweepInput> feeds(const std::vector<Edge>& edges) const;

 private:
  std::vector<Band> bands_;
  std::vector<std::unique_ptr<BlockSource>> sources_;
  std::vector<std::vector<std::size_t>> planes_;  ///< For each band of each source.
};

}  // namespace rasterproc
