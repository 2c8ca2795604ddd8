#pragma once

#include <optional>

#include "os/files.hpp"

namespace rasterproc {

/// A folder for unfinished work, which one job holds at a time. A folder that an earlier job has
/// left is taken over with its contents.
///
/// The destructor removes it, unless it is kept. One with such contents is kept at first.
class LockedFolder {
 public:
  /// Throws OutputInUse if another job holds it. Messages say that it is for `output`.
  LockedFolder(Location path, std::string output);
  LockedFolder(const LockedFolder&) = delete;
  LockedFolder& operator=(const LockedFolder&) = delete;
  ~LockedFolder();

  [[nodiscard]] const Location& path() const { return path_; }
  [[nodiscard]] const std::string& output() const { return output_; }
  [[nodiscard]] bool is_kept() const { return is_kept_; }
  void keep(bool kept) { is_kept_ = kept; }

  /// Removes all that is in it, but for what is named `spared`.
  void clear(std::string_view spared = {}) const;

  /// Throws an output error unless the code means success.
  void check(std::error_code error) const;

 private:
  Location path_;
  std::string output_;
  std::optional<os::FolderLock> lock_;
  bool is_kept_ = false;
};

}  // namespace rasterproc
