#include "drivers/job_source.hpp"

#include <mutex>

#include "core/text.hpp"
#include "plan/output_bands.hpp"
#include "plan/target.hpp"
#include "raster/views.hpp"
#include "resume/fingerprint.hpp"
#include "run/phase_runner.hpp"

namespace rasterproc {
namespace {

/// Copies the blocks of a sweep into a part of one block of a source.
class BlockFiller final : public BlockSink {
 public:
  BlockFiller(const Raster& source, std::vector<Band> bands, const Rect& part, std::byte* block)
      : source_(source),
        raster_{{part.size()},
                std::move(bands),
                intersection({0, 0, 512, 512}, whole(part.size())).size()},
        part_(part),
        block_(block) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }

  Write encode(const Rect& cells, std::byte* block) override {
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      for (const auto layer : {values_in, mask_in}) {
        if (layer == mask_in && !raster_.bands[band].has_mask) continue;
        copy_cells(part_of(layer(raster_, band, block), whole(cells.size())),
                   part_of(layer(source_, band, block_), moved(cells, part_.x, part_.y)));
      }
    }
    return [] {};
  }

 private:
  const Raster& source_;
  Raster raster_;
  Rect part_;
  std::byte* block_;
};

class JobSource final : public BlockSource {
 public:
  JobSource(std::shared_ptr<const OpenedJob> opened, const FileRequest& request,
            RunContext& context)
      : owned_(std::move(opened)), context_(context) {
    const std::string& path = opened_.outputs[0].name;
    if (!request.open_options.empty())
      fail(ErrorKind::usage, "`--oo` is for a raster, and {} is a job", path);
    const Graph::Output& result = opened_.graph.outputs[0];
    const bool is_wide = opened_.graph.wide_type || opened_.job.resources.precision;
    const Precision precision =
        is_wide ? preferred_precision(opened_.graph, opened_.job.resources) : Precision::float32;
    const std::vector<Band> all = output_bands(opened_.graph, result, {path}, true, precision);
    raster_ = {cropped(opened_.inputs.grid(), opened_.window), all, block_size()};
    version_ = identity_of({opened_, opened_.delivery(), 0, {raster_}});
    raster_.bands_in_file = static_cast<int>(all.size());
    raster_.bands.clear();
    std::vector<std::size_t> values;
    for (const auto& [number, nodata, on_void] :
         expanded(request.bands, all.size() - (opened_.graph.is_picture(result) ? 1 : 0))) {
      if (number < 1 || number > std::ssize(all))
        fail(ErrorKind::usage, "there is no band {} in {}, which has {}, counted from 1", number,
             path, counted(all.size(), "band"));
      values.push_back(result.values[static_cast<std::size_t>(number - 1)]);
      Band& written = written_.emplace_back(all[static_cast<std::size_t>(number - 1)]);
      written.has_mask = !written.nodata && written.colour_meaning != picture_channels.back();
      raster_.bands.push_back(written);
      if (nodata) raster_.bands.back().nodata = nodata;
    }
    graph_ = opened_.graph.giving(std::move(values));
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return 1; }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }
  [[nodiscard]] std::string remote_version() const override { return version_; }
  void check_remote_unchanged() override { opened_.check_inputs_unchanged(opened_.window); }
  [[nodiscard]] bool depends_on(const Location& file) const override { return opened_.reads(file); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    BlockFiller filler(raster_, written_, moved(needed, -cells.x, -cells.y), block);
    ready_sweeper().run({*graph_, moved(needed, opened_.window.x, opened_.window.y),
                         opened_.job.resources, opened_.cutline.get()},
                        filler, context_);
  }

 private:
  /// The earlier phases count toward the progress of the job that reads this one. They run again if
  /// that moves to another device.
  const Sweeper& ready_sweeper() {
    const std::scoped_lock lock(mutex_);
    if (!runner_ || &runner_->sweeper().device() != context_.device) {
      auto runner = std::make_unique<PhaseRunner>(opened_, *context_.device, context_);
      ProgressShare progress(context_, opened_.phases.earlier_cells());
      runner->begin(context_);
      runner->run(progress);
      runner_ = std::move(runner);
    }
    return runner_->sweeper();
  }

  static std::vector<BandRequest> expanded(std::vector<BandRequest> requests, std::size_t bands) {
    if (requests[0].number != Input::all_bands) return requests;
    requests.resize(bands, requests[0]);
    int number = 0;
    for (BandRequest& request : requests) request.number = ++number;
    return requests;
  }

  /// Each block takes a sweep of its own, and reads its own halo, so it is as large as memory
  /// allows.
  [[nodiscard]] Size block_size() const {
    const bool is_tight = opened_.job.resources.host_memory_bytes.value_or(gib) < 256 * mib;
    const std::int64_t side = is_tight ? 512 : 2048;
    return intersection({0, 0, side, side}, whole(opened_.window.size())).size();
  }

  std::shared_ptr<const OpenedJob> owned_;
  const OpenedJob& opened_ = *owned_;
  RunContext& context_;
  std::optional<Graph> graph_;  ///< It gives the bands that are asked for.
  std::mutex mutex_;            ///< Guards `runner_`.
  std::unique_ptr<PhaseRunner> runner_;
  Raster raster_;
  std::vector<Band> written_;  ///< The bands, with their own nodata values.
  std::string version_;
};

}  // namespace

std::unique_ptr<BlockSource> job_source(std::shared_ptr<const OpenedJob> opened,
                                        const FileRequest& request, RunContext& context) {
  return std::make_unique<JobSource>(std::move(opened), request, context);
}

}  // namespace rasterproc
