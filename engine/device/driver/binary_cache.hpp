#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/location.hpp"

namespace rasterproc {

/// Compiled programs on disk, for drivers that keep none themselves. It is only ever a shortcut: a
/// file that is damaged counts as absent, and a folder that cannot be written as empty.
class BinaryCache {
 public:
  using Binary = std::vector<unsigned char>;

  static constexpr std::size_t most_files = 256;

  explicit BinaryCache(Location folder) : folder_(std::move(folder)) {}

  /// `key` is everything that the binary depends on, in full.
  [[nodiscard]] std::optional<Binary> load(const std::string& key) const;
  void store(const std::string& key, const Binary& binary) const;

 private:
  [[nodiscard]] Location file_for(const std::string& key) const;
  void remove_least_recently_used() const;

  Location folder_;
};

}  // namespace rasterproc
