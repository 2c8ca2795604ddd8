#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "core/system.hpp"

namespace rasterproc {

/// Whether a job reads that file, or a file in that folder.
using IsInput = std::function<bool(const std::filesystem::path&)>;

/// Keeps an output out of sight until it is whole.
///
/// The files are made in a locked folder beside the output, under their final names, because many
/// formats derive the names of side-cars from that. The folder goes when this does, unless it is
/// kept. One that another job left behind is taken over, with all that is in it.
class AtomicOutput {
 public:
  /// Throws if the output may not be written, or its folder cannot be written to. A file for which
  /// `is_input` is true is never replaced.
  AtomicOutput(std::filesystem::path output, bool overwrite, IsInput is_input);
  AtomicOutput(const AtomicOutput&) = delete;
  AtomicOutput& operator=(const AtomicOutput&) = delete;
  ~AtomicOutput();

  /// Where to make the output. Whatever appears beside it is published with it.
  [[nodiscard]] std::filesystem::path file() const;
  /// A place for a file that is not published.
  [[nodiscard]] std::filesystem::path scratch(std::string_view name) const {
    return folder_ / name;
  }

  /// An empty folder whose name is new to the process, since some of GDAL's drivers remember what
  /// they once read under a name. The one before is removed.
  [[nodiscard]] std::filesystem::path fresh_folder() const;
  /// Makes what is in such a folder that which is to be published.
  void adopt(const std::filesystem::path& folder) const;

  /// Removes what is to be published, or everything.
  void clear_files() const;
  void clear() const;

  /// Whether the folder is to stay if the files are never published.
  void keep(bool kept) { is_kept_ = kept; }

  /// Throws if a file like one of those in `folder` could not be published.
  void check_files_like(const std::filesystem::path& folder) const;
  /// Refuses whatever can be refused, and syncs what will replace a file, or on request all.
  /// Returns where the files will go.
  std::vector<std::filesystem::path> prepare(bool syncs_all = false);
  /// Then moves them into place, the output itself last.
  void publish(JobContext& context);

 private:
  [[nodiscard]] std::filesystem::path target(const std::filesystem::path& made) const;
  [[nodiscard]] std::error_code move_into_place(const std::filesystem::path& made) const;
  /// Whether something is there, which may be replaced; throws if it may not.
  [[nodiscard]] bool check_replaceable(const std::filesystem::path& path) const;
  /// The same for where `made` would go, and it throws too if that would harm other files.
  [[nodiscard]] bool check_publishable(const std::filesystem::path& made) const;
  void check(std::error_code error) const;

  std::filesystem::path output_;
  bool overwrite_;
  IsInput is_input_;
  std::filesystem::path folder_;
  std::filesystem::path absolute_folder_;  ///< In case the host changes its working folder.
  std::optional<os::FolderLock> lock_;
  bool is_kept_ = false;
  std::vector<std::filesystem::path> made_;
  bool replaces_ = false;
};

}  // namespace rasterproc
