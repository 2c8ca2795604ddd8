#include "device/driver/binary_cache.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

// A file holds a hash of the rest, the key's length, the key, and the binary. The hash is there
// because a driver may crash on a binary that was cut short.

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_length = 16;

std::string short_hash_of(std::string_view text) {
  return fmt::format("{:0{}x}", std::hash<std::string_view>()(text), hash_length);
}

std::string prefix_for(const std::string& key) { return fmt::format(" {}\n{}", key.size(), key); }

}  // namespace

Location BinaryCache::file_for(const std::string& key) const {
  return folder_ / (short_hash_of(key) + ".program");
}

std::optional<BinaryCache::Binary> BinaryCache::load(const std::string& key) const {
  std::ostringstream stream;
  stream << std::ifstream(os::native_path(file_for(key)), std::ios::binary).rdbuf();
  const std::string contents = std::move(stream).str();
  std::string_view rest = std::string_view(contents).substr(std::min(hash_length, contents.size()));
  const std::string prefix = prefix_for(key);
  if (!contents.starts_with(short_hash_of(rest)) || !rest.starts_with(prefix)) return std::nullopt;

  std::error_code ignored;
  fs::last_write_time(file_for(key), fs::file_time_type::clock::now(), ignored);
  rest.remove_prefix(prefix.size());
  return Binary(rest.begin(), rest.end());
}

void BinaryCache::store(const std::string& key, const Binary& binary) const {
  std::error_code ignored;
  // The binaries in the folder get executed, so only its owner may have access.
  if (fs::create_directories(folder_, ignored))
    fs::permissions(folder_, fs::perms::owner_all, ignored);

  const std::string rest = prefix_for(key) + std::string(binary.begin(), binary.end());
  const Location unfinished = folder_ / fmt::format("{:x}.partial", std::random_device()());
  std::ofstream(os::native_path(unfinished), std::ios::binary) << short_hash_of(rest) << rest;
  fs::rename(unfinished, file_for(key), ignored);
  remove_least_recently_used();
}

void BinaryCache::remove_least_recently_used() const {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, Location>> files;
  for (const Location& file : os::entries(folder_))
    files.emplace_back(fs::last_write_time(file, ignored), file);
  std::ranges::sort(files, std::greater());
  for (std::size_t i = most_files; i < files.size(); ++i) fs::remove(files[i].second, ignored);
}

}  // namespace rasterproc
