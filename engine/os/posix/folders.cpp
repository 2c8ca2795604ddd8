#include "os/folders.hpp"

namespace rasterproc::os {

std::vector<Location> entries(const Location& folder, std::error_code& error) {
  return {std::filesystem::directory_iterator(folder, error), {}};
}

std::optional<std::string> why_not_a_name(const std::string& /*name*/) { return std::nullopt; }

bool is_real_folder(const Location& path) {
  std::error_code absent;
  return std::filesystem::is_directory(std::filesystem::symlink_status(path, absent));
}

std::error_code remove_all(const Location& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  return error;
}

}  // namespace rasterproc::os
