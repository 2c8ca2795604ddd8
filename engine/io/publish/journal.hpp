#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/location.hpp"
#include "os/files.hpp"

namespace rasterproc {

/// What a result depends on, by name ("inputs", "device"), each as a short text or a digest.
using Fingerprint = std::map<std::string, std::string>;

/// The CRC-32 of `bytes`, continuing from the checksum `so_far`.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t so_far = 0);
/// The CRC-32 of a text, in eight hexadecimal digits.
std::string digest(std::string_view text);

/// An append-only record of which blocks of an unfinished file have been written, and where.
/// docs/reference/journal.md has the format.
///
/// Nothing is synced, so after a power cut an entry proves nothing until its checksum is verified.
class Journal {
 public:
  struct Entry {
    int level = 0;
    std::int64_t block = 0;
    std::uint64_t offset = 0;          ///< Of the block's first piece. The others follow it.
    std::uint32_t checksum = 0;        ///< Of all the pieces.
    std::vector<std::uint64_t> sizes;  ///< Of each piece.
  };

  /// What a journal holds, without its damaged lines.
  struct Contents {
    Fingerprint fingerprint;
    std::vector<Entry> entries;
  };

  /// Gives nothing if the first two lines are damaged. Throws if the journal's version is unknown.
  static std::optional<Contents> read(std::istream& file);
  static std::optional<Contents> read(const Location& path);

  /// Opens a journal for appending, and begins it with `fingerprint` if it is empty.
  Journal(const Location& path, const Fingerprint& fingerprint);

  void add(const Entry& entry);

 private:
  void append(std::string_view text);

  os::File file_;
  std::uint64_t end_;
};

}  // namespace rasterproc
