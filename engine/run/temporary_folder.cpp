#include "run/temporary_folder.hpp"

#include "io/publish/atomic_output.hpp"
#include "job/opened_job.hpp"
#include "os/system.hpp"

namespace rasterproc {

Location temporary_folder_of(const OpenedJob& opened) {
  if (!opened.job.temp_dir.empty()) return opened.job.temp_dir;
  if (!opened.outputs[0].is_path()) return os::temporary_folder();
  // The folders of an output for each file are yet to be made.
  Location folder = std::filesystem::absolute(unfinished_folder(opened.outputs[0].name));
  std::error_code absent;
  do folder = folder.parent_path();
  while (folder != folder.parent_path() && !std::filesystem::is_directory(folder, absent));
  return folder;
}

void check_temporary_space(const OpenedJob& opened, JobContext& context) {
  constexpr std::uint64_t best_compression = 20;
  const std::uint64_t most = opened.stages.most_disk_bytes;
  if (most == 0) return;
  const Location folder = temporary_folder_of(opened);
  std::error_code unknown;
  if (!std::filesystem::is_directory(folder, unknown))
    fail(ErrorKind::output, "`--temp-dir`: there is no folder {}", folder);
  const std::filesystem::space_info disk = std::filesystem::space(folder, unknown);
  if (unknown || disk.capacity == 0 || disk.available >= most) return;
  const std::string shortage = fmt::format(
      "the job's temporary data takes up to {} before compression, and {} has {} free; "
      "`--temp-dir` chooses another folder",
      format_bytes(most), folder, format_bytes(disk.available));
  if (disk.available < most / best_compression) fail(ErrorKind::output, "{}", shortage);
  context.warn("{}", shortage);
}

}  // namespace rasterproc
