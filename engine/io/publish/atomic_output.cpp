#include "io/publish/atomic_output.hpp"

#include <algorithm>
#include <atomic>

#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/publish/journal.hpp"
#include "io/publish/object_storage.hpp"
#include "io/publish/sidecars.hpp"
#include "os/folders.hpp"
#include "os/system.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

Location folder_of(const Location& file) {
  return file.parent_path().empty() ? "." : file.parent_path();
}

/// Whether `path` is a Zarr store, the only kind of folder that an output may replace.
bool is_zarr_store(const Location& path) {
  std::error_code absent;
  return lower_case(path.extension()) == ".zarr" && !fs::is_symlink(path, absent) &&
         (fs::exists(path / ".zgroup", absent) || fs::exists(path / ".zarray", absent) ||
          fs::exists(path / "zarr.json", absent));
}

void check_system_allows_replacing(const Location& path) {
  if (const auto reason = os::why_not_replaceable(path))
    fail(ErrorKind::output, "cannot write {}: {}", path, *reason);
}

std::error_code sync_all(const Location& path) {
  for (const Location& inside : os::entries_below(path)) {
    if (const std::error_code error = os::sync(inside)) return error;
  }
  return os::sync(path);
}

}  // namespace

std::filesystem::path unfinished_folder(const std::filesystem::path& output) {
  return partial_folder(output, {}).path();
}

std::filesystem::path unfinished_folder(const std::filesystem::path& output,
                                        const std::filesystem::path& temp_dir) {
  return partial_folder(output, temp_dir).path();
}

Location partial_folder(const Location& output, const Location& temp_dir) {
  if (output.is_in_object_storage()) {
    const Location folder = temp_dir.empty() ? os::temporary_folder() : temp_dir;
    return partial_folder(folder / (digest(output.text()) + "-" + output.filename()), {});
  }
  constexpr std::size_t most_name_bytes = 200;  // of the 255 that file systems allow
  std::string name = output.filename();
  if (name.size() > most_name_bytes) name = fmt::format("{:x}", std::hash<std::string>()(name));
  // GDAL would take "a.kmz.rasterproc-partial/" for the archive that it is to write.
  if (lower_case(name).ends_with(".kmz")) name[name.size() - 4] = '_';
  return folder_of(output) / (name + ".rasterproc-partial");
}

AtomicOutput::AtomicOutput(Location output, bool overwrite, IsInput is_input,
                           const Location& temp_dir)
    : output_(std::move(output)),
      is_object_(output_.is_in_object_storage()),
      overwrite_(overwrite),
      is_input_(std::move(is_input)),
      folder_(checked_folder(temp_dir), output_.text()),
      succeeds_own_(!is_object_ && was_written_by_us(output_)) {}

Location AtomicOutput::checked_folder(const Location& temp_dir) const {
  Location folder = partial_folder(output_, temp_dir);
  std::error_code error;
  if (!output_.is_local() && !is_object_ && !fs::exists(folder_of(output_), error)) {
    fail(ErrorKind::usage,
         "cannot write {}: an output must be on a file system, or in object storage under a name "
         "such as /vsis3/bucket/key, so that it can appear whole",
         output_);
  }
  if (!fs::is_directory(folder.parent_path(), error)) {
    fail(ErrorKind::output, "cannot write {}: there is no folder {}", output_,
         folder.parent_path());
  }
  std::ignore = check_replaceable(output_);
  if (is_object_) check_bucket_exists(output_);
  check_sidecars_can_go();
  for (const Location& left_over : os::entries_below(folder)) {
    if (!is_input_(left_over)) continue;
    fail(ErrorKind::usage, "the input {} is in the folder where {} is made; move it out first",
         left_over, output_);
  }
  return folder;
}

void AtomicOutput::check_sidecars_can_go() const {
  if (is_object_) return;
  for (const Location& old : private_sidecars_of(output_)) check_system_allows_replacing(old);
}

Location AtomicOutput::fresh_folder() const {
  static std::atomic<std::uint64_t> count = 0;
  Location folder = scratch("copies") / std::to_string(++count);
  std::error_code error;
  os::remove_all(folder.parent_path());
  fs::create_directories(folder, error);
  folder_.check(error);
  return folder;
}

void AtomicOutput::adopt(const Location& folder) const {
  os::remove_all(file().parent_path());
  folder_.check(os::rename_over(folder, file().parent_path()));
}

void AtomicOutput::clear_files() const {
  std::error_code error;
  folder_.check(os::remove_all(file().parent_path()));
  fs::create_directory(file().parent_path(), error);
  folder_.check(error);
}

void AtomicOutput::clear() {
  folder_.keep(false);
  folder_.clear();
  clear_files();
}

void AtomicOutput::make_private() {
  is_private_ = true;
  folder_.check(os::shut_out_others(folder_.path()));  // so that nobody opens a file meanwhile
}

void AtomicOutput::write_text(std::string_view text) {
  clear();
  with_error_prefix(ErrorKind::output, "cannot write " + output_.text(), [&] {
    os::File made(file());
    made.write(0, std::as_bytes(std::span(text)));
    made.close();
  });
}

Location AtomicOutput::file() const { return folder_.path() / "files" / output_.filename(); }

Location AtomicOutput::target(const Location& made) const {
  return folder_of(output_) / made.filename();
}

void AtomicOutput::check_files_like(const Location& folder) const {
  for (const Location& made : os::entries(folder)) std::ignore = check_publishable(made);
}

std::vector<Location> AtomicOutput::prepare(bool syncs_all) {
  std::error_code error;
  made_ = os::entries(file().parent_path(), error);
  folder_.check(error);
  std::partition(made_.begin(), made_.end(),
                 [this](const Location& path) { return path.filename() != output_.filename(); });

  std::vector<Location> targets;
  for (const Location& path : made_) {
    replaces_ = check_publishable(path) || replaces_;
    targets.push_back(target(path));
  }
  check_sidecars_can_go();
  if ((replaces_ || syncs_all) && !is_object_) {
    for (const Location& path : made_) folder_.check(sync_all(path));
  }
  return targets;
}

void AtomicOutput::upload_files(JobContext& context) {
  for (const Location& path : made_) upload(path, target(path), context);
  folder_.keep(false);
  for (const char* suffix : {".aux.xml", ".ovr", ".msk"}) {
    const bool is_made =
        std::ranges::count(made_, output_.filename() + suffix, &Location::filename) > 0;
    const Location old = output_.with_suffix(suffix);
    if (!is_made && !is_input_(old)) remove_object(old);
  }
}

void AtomicOutput::publish(JobContext& context) {
  if (is_object_) return upload_files(context);
  std::error_code error;
  const auto is_made = [this](const Location& path) {
    return std::ranges::count(made_, path.filename(), &Location::filename) > 0;
  };
  // GDAL would take an earlier raster's labels, statistics, overviews and mask for the new one's.
  std::vector<Location> stale = private_sidecars_of(output_);
  std::erase_if(stale, [&](const Location& old) { return is_made(old) || is_input_(old); });

  if (is_database(file())) remove_empty_logs(output_);
  // A side-car that is new is as private as the raster that it describes.
  for (const Location& path : made_) {
    os::copy_permissions(fs::exists(target(path), error) ? target(path) : output_, path);
    if (is_private_) folder_.check(os::shut_out_others(path));
  }
  for (const Location& path : made_) folder_.check(move_into_place(path));
  folder_.keep(false);
  for (const Location& old : stale) os::remove_all(old);

  // A side-car that is named by the stem alone may be the user's, or another dataset's too.
  const std::vector<Location> parts = files_of(output_);
  for (const Location& path : parts) {
    if (is_made(path) || !fs::is_regular_file(target(path), error)) continue;
    if (succeeds_own_ && !is_input_(target(path)) && !has_namesake(output_, parts) &&
        fs::remove(target(path), error))
      continue;
    context.warn(
        "{} was there before, and GDAL will read it as a part of {}; remove it if it is stale",
        path, output_);
  }
}

std::error_code AtomicOutput::move_into_place(const Location& made) const {
  if (is_same_prj(made, target(made))) return {};
  if (!replaces_ && !replaces_orphan(made)) return os::rename_new(made, target(made));
  if (is_zarr_store(target(made))) return os::exchange(made, target(made));
  return os::rename_over(made, target(made));
}

bool AtomicOutput::replaces_orphan(const Location& made) const {
  std::error_code absent;
  const bool is_aux = made.filename() == output_.filename() + ".aux.xml";
  return (is_aux || succeeds_own_) && !fs::exists(output_, absent) &&
         fs::is_regular_file(target(made), absent) && !is_input_(target(made));
}

bool AtomicOutput::check_publishable(const Location& made) const {
  if (is_object_) return check_replaceable(target(made));
  if (is_same_prj(made, target(made))) return false;
  const bool replaces = !replaces_orphan(made) && check_replaceable(target(made));
  if (made.filename() != output_.filename()) {
    check_sidecar_is_unshared(made, output_);
  } else if (is_database(made)) {
    check_database_is_replaceable(output_, made);
  }
  return replaces;
}

bool AtomicOutput::check_replaceable(const Location& path) const {
  std::error_code absent;
  if (is_object_ ? !object_may_exist(path, overwrite_)
                 : !fs::exists(fs::symlink_status(path, absent)))
    return false;
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent) && !is_zarr_store(path)) {
    fail(ErrorKind::output,
         "cannot write {}: it is a folder or a device, not a file, and is never replaced", path);
  }
  if (is_input_(path)) {
    fail(ErrorKind::usage,
         "{} is an input, or a part of one, and cannot be written over; choose "
         "another name for the output",
         path);
  }
  if (!overwrite_) fail(ErrorKind::output, "{} exists; give `--overwrite` to replace it", path);
  if (!is_object_) check_system_allows_replacing(path);
  return true;
}

}  // namespace rasterproc
