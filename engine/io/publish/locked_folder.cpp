#include "io/publish/locked_folder.hpp"

#include "core/fail.hpp"

namespace rasterproc {

LockedFolder::LockedFolder(Location path, std::string output)
    : path_(std::move(path)), output_(std::move(output)) {
  std::error_code error;
  std::filesystem::create_directory(path_, error);
  check(error);
  if (!lock_.emplace(path_).held())
    throw OutputInUse(fmt::format("another job is writing {}: it holds {}", output_, path_));
  is_kept_ = !std::filesystem::is_empty(path_, error);
}

LockedFolder::~LockedFolder() {
  if (!is_kept_) lock_->remove_folder();
}

void LockedFolder::clear(std::string_view spared) const {
  std::error_code error;
  for (const Location left_over : std::filesystem::directory_iterator(path_, error)) {
    if (left_over.filename() != spared) std::filesystem::remove_all(left_over, error);
    check(error);
  }
}

void LockedFolder::check(std::error_code error) const {
  if (error) fail(ErrorKind::output, "cannot write {}: {}", output_, error.message());
}

}  // namespace rasterproc
