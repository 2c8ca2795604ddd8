#include "rasterproc/parts.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "drivers/open_job.hpp"
#include "io/publish/atomic_output.hpp"
#include "io/write/vrt_writer.hpp"
#include "job/validation.hpp"
#include "os/folders.hpp"
#include "resume/fingerprint.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_parts = 1'000'000;

/// Checks that the job can be cut into parts, and returns its delivery in a part's format.
Delivery delivery_of_parts(const OpenedJob& opened) {
  if (opened.outputs.size() != 1 || !opened.uses_only_files())
    fail(ErrorKind::usage, "only a job with one output, and between paths, can be cut into parts");
  refuse_operations(opened.graph, "a job for a cluster");
  if (const BoundKernel* ending = opened.graph.ending_of(opened.graph.outputs[0]))
    fail(ErrorKind::usage, "{} cannot be written in parts; run it on one machine",
         ending->file->title());
  Delivery delivery = opened.delivery();
  Output& output = delivery.outputs[0].settings;
  if (lower_case(Location(output.name()).extension()) != ".vrt") {
    fail(ErrorKind::usage,
         "parts are joined by a VRT, so the output's name must end in .vrt, and {} does not",
         output.name());
  }
  const std::string format = lower_case(output.format);
  if (!(format.empty() || format == "vrt" || format == "gtiff" || format == "cog") ||
      !output.preview.empty())
    fail(ErrorKind::usage, "parts are GeoTIFFs or COGs, and have no preview");
  if (format != "cog") output.format = "GTiff";

  if (output.stats || Location(output.name()).is_in_object_storage())
    fail(ErrorKind::usage,
         "parts and their VRT are written to a file system, and have no statistics");
  return delivery;
}

/// The hash that names the parts' folder.
std::string identity_of_parts(const OpenedJob& opened) {
  const Delivery delivery = delivery_of_parts(opened);
  const OutputLayout layout = lay_out(opened, delivery)[0];
  check_vrt_holds(layout.raster.bands[0].type);
  return identity_of({opened, delivery, 0, layout});
}

BlockGrid parts_of(const Rect& cells, Size part) {
  if (whole(part).empty()) fail(ErrorKind::usage, "a part must be at least 1 x 1");
  const BlockGrid grid(cells, intersection(whole(part), whole(cells.size())).size());
  if (grid.count() > most_parts)
    fail(ErrorKind::usage, "that makes {} parts, and the limit is {}; make them larger",
         grid.count(), most_parts);
  return grid;
}

/// The parts of a job, their folder, and the VRT that joins them.
class JobSplitter {
 public:
  JobSplitter(const OpenedJob& opened, Size part)
      : opened_(opened),
        identity_(identity_of_parts(opened)),
        path_(opened.outputs[0].name),
        overwrite_(opened.outputs[0].settings.overwrite),
        folder_(path_.with_extension(".parts")),
        grid_(parts_of(opened.window, part)),
        own_folder_(folder_ / fmt::format("{}-{}x{}", identity_, part.width, part.height)) {
    if (std::error_code unknown; fs::is_regular_file(path_, unknown))
      earlier_parts_ = part_names_in(path_.text());
    // To run a finished job again is no reason to ask for permission to overwrite.
    const bool may_replace = overwrite_ || was_used(own_folder_);
    if (!may_replace && was_used("")) {
      fail(
          ErrorKind::output,
          "{} exists, and an input, an option or the release has changed since; give `--overwrite` "
          "to replace it",
          path_);
    }
    output_.emplace(path_, may_replace, is_input_);
  }

  void make_folder() const {
    std::error_code error;
    fs::create_directories(own_folder_, error);
    if (error) fail(ErrorKind::output, "cannot make {}: {}", own_folder_, error.message());
  }

  [[nodiscard]] std::vector<Part> parts() const {
    std::vector<Part> all;
    for (std::int64_t index = 0; index < grid_.count(); ++index) {
      const Rect window = grid_[index];
      const std::string path = (own_folder_ / fmt::format("{}_{}.tif", window.y, window.x)).text();
      all.push_back({window, path, is_whole_tiff(window.size(), path)});
    }
    return all;
  }

  void publish(JobContext& context) {
    const std::vector<Part> all = parts();
    std::vector<VrtPart> placed;
    for (const auto& [window, path, is_finished] : all) {
      if (!is_finished)
        fail(ErrorKind::output,
             "cannot write {}: the part {} is not finished, or an input has changed", path_, path);
      placed.push_back({in_vrt(own_folder_) + Location(path).filename(),
                        moved(window, -opened_.window.x, -opened_.window.y)});
    }
    // The VRT is this job's already, and may have been edited since.
    if (was_used(own_folder_) && !overwrite_) return;
    output_->write_text(vrt_text(opened_.window.size(), placed, all[0].path));
    output_->folder().check(os::sync(own_folder_));
    output_->prepare(true);
    output_->publish(context);
    remove_replaced_parts();
  }

 private:
  [[nodiscard]] std::string in_vrt(const Location& parts) const {
    const std::string name =
        folder_.filename() + (parts.empty() ? "/" : "/" + parts.filename() + "/");
    return is_space(name[0]) ? "./" + name : name;  // GDAL would trim it
  }

  /// Whether the existing VRT refers to the folder `parts` or, if that is empty, to any such
  /// folder.
  [[nodiscard]] bool was_used(const Location& parts) const {
    return std::ranges::any_of(earlier_parts_, [folder = in_vrt(parts)](const std::string& name) {
      return name.starts_with(folder);
    });
  }

  void remove_replaced_parts() const {
    for (const Location& parts : os::entries(folder_)) {
      if (parts == own_folder_ || !was_used(parts)) continue;
      if (std::ranges::none_of(os::entries(parts), is_input_)) os::remove_all(parts);
    }
  }

  const OpenedJob& opened_;
  IsInput is_input_ = [this](const Location& file) { return opened_.reads(file); };
  std::string identity_;
  Location path_;
  bool overwrite_;
  Location folder_;
  BlockGrid grid_;
  Location own_folder_;
  std::vector<std::string> earlier_parts_;
  std::optional<AtomicOutput> output_;
};

}  // namespace

std::vector<Rect> cells_to_measure(const Job& job, Size part) {
  return with_opened(
      job, {}, {Opening::Purpose::outline}, [&](const OpenedJob& opened, JobContext&) {
        if (!opened.outputs[0].is_table) std::ignore = identity_of_parts(opened);
        std::vector<Rect> all;
        if (opened.measurements.most_lacking == 0) return all;
        // A small window may be cut into small parts, which would be too many for the whole raster.
        constexpr std::int64_t least_side = 512;
        const BlockGrid grid = parts_of(
            opened.measurements.is_table_next ? opened.window : whole(opened.inputs.grid().size),
            {std::max(part.width, least_side), std::max(part.height, least_side)});
        while (std::ssize(all) < grid.count()) all.push_back(grid[std::ssize(all)]);
        return all;
      });
}

std::vector<Part> split_job(const Job& job, Size part) {
  return with_opened(job, {}, {Opening::Purpose::outline},
                     [&](const OpenedJob& opened, JobContext&) {
                       const JobSplitter splitter(opened, part);
                       splitter.make_folder();
                       return splitter.parts();
                     });
}

Job job_for_part(Job job, const Part& part) {
  Output output =
      with_opened(job, {}, {Opening::Purpose::outline}, [&](const OpenedJob& opened, JobContext&) {
        const std::string folder = Location(part.path).parent_path().filename();
        if (folder.starts_with(identity_of_parts(opened)))
          return delivery_of_parts(opened).outputs[0].settings;
        fail(ErrorKind::input,
             "cannot compute {}: an input, a kernel, an option or the release is not what it was "
             "when "
             "the job was cut into parts",
             part.path);
      });
  output.to = part.path;
  output.overwrite = true;  // what is there is damaged, or has the same cells
  output.sync = true;
  job.chains[0].output = std::move(output);
  job.window = part.window;
  job.is_part = true;
  return job;
}

void join_parts(const Job& job, Size part) {
  with_opened(job, {}, {Opening::Purpose::outline},
              [&](const OpenedJob& opened, JobContext& context) {
                JobSplitter(opened, part).publish(context);
              });
}

}  // namespace rasterproc
