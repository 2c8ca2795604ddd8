#include "drivers/job_source.hpp"

#include <algorithm>

#include "core/location.hpp"
#include "core/text.hpp"
#include "job/validation.hpp"
#include "options/job_file.hpp"
#include "plan/output_bands.hpp"
#include "plan/target.hpp"
#include "raster/views.hpp"
#include "resume/fingerprint.hpp"
#include "run/earlier_phases.hpp"
#include "run/job_sweep.hpp"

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

Job job_in(const std::string& path, const Resources& outer) {
  Job job = read_job_file(path);
  job.resources = {outer.device_memory_bytes, outer.host_memory_bytes, {}, outer.threads, {},
                   job.resources.precision};
  return job;
}

class JobSource final : public BlockSource {
 public:
  JobSource(const std::string& path, const FileRequest& request, const Resources& outer,
            RunContext& context, int nesting)
      : opened_(job_in(path, outer), context, {nesting}), context_(context) {
    refuse_operations(opened_.graph, "the job file " + path);
    opened_.stamp_inputs();
    const Graph::Output result = opened_.graph.outputs[0];
    const bool is_wide = opened_.graph.wide_type || opened_.job.resources.precision;
    const Precision precision =
        is_wide ? preferred_precision(opened_.graph, opened_.job.resources) : Precision::float32;
    const std::vector<Band> all = output_bands(opened_.graph, result, {path}, true, precision);
    raster_ = {cropped(opened_.inputs.grid(), opened_.window), all, block_for(outer)};
    version_ = job_identity(opened_, 0, {raster_});
    raster_.bands_in_file = static_cast<int>(all.size());
    raster_.bands.clear();
    std::vector<std::size_t> values;
    for (const auto& [number, nodata] :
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
    opened_.graph = opened_.graph.giving(std::move(values));
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return 1; }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }
  [[nodiscard]] std::string remote_version() const override { return version_; }
  void check_remote_unchanged() override { opened_.check_inputs_unchanged(); }
  [[nodiscard]] bool depends_on(const Location& file) const override { return opened_.reads(file); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    Device& device = *context_.device;
    run_earlier_phases(opened_, device, context_);
    make_all_levels(opened_, device, context_);
    OpenedJob part = opened_;
    part.window = moved(needed, opened_.window.x, opened_.window.y);
    BlockFiller filler(raster_, written_, moved(needed, -cells.x, -cells.y), block);
    sweep_into(filler, part,
               choose_target(part.graph, part.job.resources, device.limits().info, context_),
               device, context_);
  }

 private:
  static std::vector<BandRequest> expanded(std::vector<BandRequest> requests, std::size_t bands) {
    if (requests[0].number != Input::all_bands) return requests;
    requests.resize(bands, requests[0]);
    int number = 0;
    for (BandRequest& request : requests) request.number = ++number;
    return requests;
  }

  /// Each block takes a sweep of its own, and reads its own halo, so it is as large as memory
  /// allows.
  [[nodiscard]] Size block_for(const Resources& outer) const {
    const bool is_tight = outer.host_memory_bytes.value_or(gib) < 256 * mib;
    const std::int64_t side = is_tight ? 512 : 2048;
    return intersection({0, 0, side, side}, whole(opened_.window.size())).size();
  }

  OpenedJob opened_;
  RunContext& context_;
  Raster raster_;
  std::vector<Band> written_;  ///< The bands, with their own nodata values.
  std::string version_;
};

}  // namespace

std::unique_ptr<BlockSource> job_source(const std::string& path, const FileRequest& request,
                                        const Resources& outer, RunContext& context, int nesting) {
  constexpr int most_nesting = 8;
  if (nesting > most_nesting)
    fail(ErrorKind::input, "{} reads itself, or job files that are nested more than {} deep", path,
         most_nesting);
  if (!request.open_options.empty())
    fail(ErrorKind::usage, "`--oo` is for a raster, and {} is a job", path);
  return std::make_unique<JobSource>(path, request, outer, context, nesting);
}

Job sharing_with_job_files(Job job) {
  if (std::ranges::none_of(job.inputs,
                           [](const Input& input) { return is_job_file(input.name()); }))
    return job;
  for (std::optional<std::uint64_t>* ceiling :
       {&job.resources.device_memory_bytes, &job.resources.host_memory_bytes}) {
    if (*ceiling) **ceiling /= 2;
  }
  return job;
}

}  // namespace rasterproc
