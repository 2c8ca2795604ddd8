#pragma once

#include <functional>
#include <vector>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/publish/locked_folder.hpp"

namespace rasterproc {

/// Tells whether the job reads a given file, or any file in a given folder.
using IsInput = std::function<bool(const Location&)>;

/// The folder in which an output is made: see unfinished_folder().
Location partial_folder(const Location& output, const Location& temp_dir);

/// Hides an output until it is complete, and then renames it into place.
///
/// The files are made in a locked folder beside the output, under their final names, from which
/// many formats derive their side-cars' names.
///
/// An output in object storage is made in a temporary folder instead, and uploaded.
class AtomicOutput {
 public:
  /// Throws if the output may not be written, or its folder cannot be written to. A file for which
  /// `is_input` is true is never replaced. An empty `temp_dir` is the system's.
  AtomicOutput(Location output, bool overwrite, IsInput is_input, const Location& temp_dir = {});

  [[nodiscard]] LockedFolder& folder() { return folder_; }
  /// Where to make the output. Whatever appears beside it is published with it.
  [[nodiscard]] Location file() const;
  /// The path for a working file that is not published.
  [[nodiscard]] Location scratch(std::string_view name) const { return folder_.path() / name; }

  /// Makes an empty folder and removes the previous one. Its name is new to the process, since some
  /// of GDAL's drivers cache what they have read by name.
  [[nodiscard]] Location fresh_folder() const;
  /// Makes the contents of a fresh_folder() the files to publish.
  void adopt(const Location& folder) const;

  /// Removes the files to publish.
  void clear_files() const;
  /// Removes the scratch files too. The folder then goes if nothing is published.
  void clear();

  /// Makes the files private to their owner, whatever the permissions of those that they replace.
  void make_private();

  /// Clears the folder, and makes the output with that text.
  void write_text(std::string_view text);

  /// Throws if files with the names and contents of those in `folder` could not be published.
  void check_files_like(const Location& folder) const;
  /// Throws if a file cannot be published, and otherwise returns where the files will go. Syncs
  /// them to disk if one replaces a file, or if `syncs_all`.
  std::vector<Location> prepare(bool syncs_all = false);
  /// Moves the files into place, the output itself last. Each takes the permissions of the file
  /// that it replaces. Call prepare() first.
  void publish(JobContext& context);

 private:
  [[nodiscard]] Location target(const Location& made) const;
  [[nodiscard]] std::error_code move_into_place(const Location& made) const;
  void upload_files(JobContext& context);
  /// Whether a file exists at `path`. Throws if it does and may not be replaced.
  [[nodiscard]] bool check_replaceable(const Location& path) const;
  /// Like check_replaceable for `made`'s target, but also throws if other datasets would suffer.
  [[nodiscard]] bool check_publishable(const Location& made) const;
  /// Throws if overviews or statistics of an earlier raster would have to stay beside the new one.
  void check_sidecars_can_go() const;
  /// Whether `made` would replace a side-car of an earlier output that has been deleted.
  [[nodiscard]] bool replaces_orphan(const Location& made) const;
  /// Throws if the output may not be written, and otherwise returns the folder to make it in.
  [[nodiscard]] Location checked_folder(const Location& temp_dir) const;

  Location output_;
  bool is_object_;
  bool overwrite_;
  IsInput is_input_;
  LockedFolder folder_;
  bool succeeds_own_;  ///< Whether the last raster of that name, and so its side-cars, were ours.
  std::vector<Location> made_;
  bool replaces_ = false;
  bool is_private_ = false;
};

}  // namespace rasterproc
