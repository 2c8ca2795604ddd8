#include "io/publish/locked_folder.hpp"

#include "core/fail.hpp"
#include "os/folders.hpp"

namespace rasterproc {

LockedFolder::LockedFolder(Location path, std::string output)
    : path_(std::move(path)), output_(std::move(output)) {
  std::error_code error;
  std::filesystem::create_directory(path_, error);
  check(error);
  if (!lock_.emplace(path_).held())
    throw OutputInUse(fmt::format("another job is writing {}: it holds {}", output_, path_));
  is_kept_ = !os::entries(path_).empty();
}

LockedFolder::~LockedFolder() {
  if (!is_kept_) lock_->remove_folder();
}

void LockedFolder::clear(std::string_view spared) const {
  for (const Location& left_over : os::entries(path_)) {
    // A hidden file is a lock or a temporary one, which goes by itself.
    const std::string name = left_over.filename();
    if (name != spared && !name.starts_with('.')) check(os::remove_all(left_over));
  }
}

void LockedFolder::check(std::error_code error) const {
  if (error) fail(ErrorKind::output, "cannot write {}: {}", output_, error.message());
}

}  // namespace rasterproc
