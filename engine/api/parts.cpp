#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>

#include "core/system.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/publish/atomic_output.hpp"
#include "io/write/output.hpp"
#include "io/write/vrt_writer.hpp"
#include "rasterproc/parts.hpp"
#include "run/provenance.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_parts = 1'000'000;

void ignore(const std::string& /*warning*/) {}

/// The job, but to a GeoTIFF.
Job as_one_part(Job job) {
  if (job.chains.size() != 1 || !is_between_files(job))
    fail(ErrorKind::usage, "only a job with one output, and between paths, can be cut into parts");
  Output& output = job.chains[0].output;
  if (lower_case(fs::path(output.name()).extension().string()) != ".vrt") {
    fail(ErrorKind::usage,
         "parts are joined by a VRT, so the output's name must end in .vrt, and {} does not",
         output.name());
  }
  const std::string format = lower_case(output.format);
  if (!(format.empty() || format == "vrt" || format == "gtiff" || format == "cog") ||
      !output.preview.empty())
    fail(ErrorKind::usage, "parts are GeoTIFFs or COGs, and have no preview");
  if (format != "cog") output.format = "GTiff";
  return job;
}

/// Of all that the cells and the files of a job's parts depend on, but the device.
std::string digest_of(const OpenedJob& task) {
  const Job& job = task.job;
  const Product& product = task.products[0];
  const Precision precision = best_precision(task);
  std::string facts = fmt::format("{} {} {} {}\n", job.check, to_string(precision),
                                  job.resources.storage ? to_string(*job.resources.storage) : "",
                                  join(product.output.creation_options));
  const DevicePlan::File file = lay_out(task, product, precision);
  check_vrt_holds(file.raster.bands[0].type);
  for (const auto& [name, value] : fingerprint_of(task, product, file)) facts += value + "\n";
  return digest(facts);
}

class JobSplitter {
 public:
  JobSplitter(const Job& job, Size part)
      : job_(as_one_part(job)),
        task_(job_, ignore),
        path_(job_.chains[0].output.name()),
        folder_(fs::path(path_).replace_extension(".parts")),
        grid_(task_.window, checked_size(part)),
        own_folder_(folder_ / fmt::format("{}-{}x{}", digest_of(task_), part.width, part.height)) {
    if (std::error_code unknown; fs::is_regular_file(path_, unknown)) {
      std::ifstream file(path_);
      earlier_text_.assign(std::istreambuf_iterator(file), {});
    }
    // To run a finished job again is no reason to ask for --overwrite.
    const bool may_replace = job_.chains[0].output.overwrite || was_used(own_folder_);
    if (!may_replace && was_used("")) {
      fail(ErrorKind::output,
           "{} exists, and an input, an option or the release has changed since; give --overwrite "
           "to replace it",
           path_.string());
    }
    output_.emplace(path_, may_replace, task_.files_read());
  }

  void make_folder() const {
    std::error_code error;
    fs::create_directories(own_folder_, error);
    if (error) fail(ErrorKind::output, "cannot make {}: {}", own_folder_.string(), error.message());
  }

  [[nodiscard]] std::vector<Part> parts() const {
    std::vector<Part> all;
    for (std::int64_t index = 0; index < grid_.count(); ++index) {
      const Rect window = grid_[index];
      const std::string path = own_folder_ / fmt::format("{}_{}.tif", window.y, window.x);
      all.push_back({window, path, is_whole_tiff(window.size(), path)});
    }
    return all;
  }

  void publish() {
    const std::vector<Part> all = parts();
    std::vector<VrtPart> placed;
    for (const auto& [window, path, is_finished] : all) {
      if (!is_finished)
        fail(ErrorKind::output,
             "cannot write {}: the part {} is not finished, or an input has changed",
             path_.string(), path);
      placed.push_back({in_vrt(own_folder_) + fs::path(path).filename().string(),
                        moved(window, -task_.window.x, -task_.window.y)});
    }
    // It is this job's already, and may have been edited since.
    if (was_used(own_folder_) && !job_.chains[0].output.overwrite) return;
    output_->clear();
    std::ofstream file(output_->file());
    file << vrt_text(task_.window.size(), placed, all[0].path);
    file.close();
    if (!file || os::sync(own_folder_))
      fail(ErrorKind::output, "cannot write {}: {}", path_.string(),
           std::generic_category().message(errno));
    output_->prepare(true);
    output_->publish(ignore);
    remove_replaced_parts();
  }

 private:
  [[nodiscard]] Size checked_size(Size part) const {
    if (whole(part).empty()) fail(ErrorKind::usage, "a part must be at least 1 x 1");
    part = intersection(whole(part), whole(task_.window.size())).size();
    if (const std::int64_t count = BlockGrid(task_.window, part).count(); count > most_parts)
      fail(ErrorKind::usage, "that makes {} parts, and the limit is {}; make them larger", count,
           most_parts);
    return part;
  }

  [[nodiscard]] std::string in_vrt(const fs::path& parts) const {
    const std::string name = folder_.filename() / parts.filename() / "";
    return is_space(name[0]) ? "./" + name : name;  // GDAL would trim it
  }

  /// Whether the earlier VRT names that folder of parts, or for an empty path, any.
  [[nodiscard]] bool was_used(const fs::path& parts) const {
    const std::string in_xml =
        replaced(replaced(replaced(in_vrt(parts), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    return earlier_text_.find(">" + in_xml) != std::string::npos;
  }

  void remove_replaced_parts() const {
    std::error_code ignored;
    const std::vector<std::string> inputs = task_.files_read();
    const auto is_input = [&](const fs::path& file) {
      return std::ranges::any_of(
          inputs, [&](const std::string& input) { return is_read_for(file, input); });
    };
    for (const fs::path& parts : fs::directory_iterator(folder_, ignored)) {
      if (parts == own_folder_ || !was_used(parts)) continue;
      if (std::none_of(fs::directory_iterator(parts, ignored), {}, is_input))
        fs::remove_all(parts, ignored);
    }
  }

  Job job_;
  OpenedJob task_;
  fs::path path_;
  fs::path folder_;
  BlockGrid grid_;
  fs::path own_folder_;
  std::string earlier_text_;
  std::optional<AtomicOutput> output_;
};

}  // namespace

std::vector<Part> split_job(const Job& job, Size part) {
  const JobSplitter splitter(job, part);
  splitter.make_folder();
  return splitter.parts();
}

Job job_for_part(Job job, const Part& part) {
  job = as_one_part(std::move(job));
  const std::string folder = fs::path(part.path).parent_path().filename();
  if (!folder.starts_with(digest_of(OpenedJob(job, ignore)))) {
    fail(ErrorKind::input,
         "cannot compute {}: an input, a kernel, an option or the release is not what it was when "
         "the job was cut into parts",
         part.path);
  }
  job.window = part.window;
  Output& output = job.chains[0].output;
  output.to = part.path;
  output.overwrite = true;  // what is there is damaged, or has the same cells
  output.sync = true;
  return job;
}

void join_parts(const Job& job, Size part) { JobSplitter(job, part).publish(); }

}  // namespace rasterproc
