// What is the same on every system.

#include "os/files.hpp"

#include <algorithm>
#include <tuple>

#include "core/fail.hpp"
#include "os/folders.hpp"

namespace rasterproc::os {

// `b` waits beside its place, so that it is not lost with the folder of `a` if a step fails.
std::error_code exchange_in_steps(const Location& a, const Location& b) {
  const Location aside = b.with_suffix(".replaced");
  if (const std::error_code error = rename_new(b, aside)) return error;
  const std::error_code error = rename_new(a, b);
  std::ignore = rename_new(aside, error ? b : a);
  return error;
}

void throw_if(std::error_code error) {
  if (error) fail(ErrorKind::output, "{}", error.message());
}

void FolderLock::remove_folder() const { remove_all(folder_); }

std::vector<Location> entries(const Location& folder) {
  std::error_code ignored;
  return entries(folder, ignored);
}

std::vector<Location> entries_below(const Location& folder) {
  std::vector<Location> all = entries(folder);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_real_folder(all[i])) std::ranges::move(entries(all[i]), std::back_inserter(all));
  }
  return all;
}

}  // namespace rasterproc::os
