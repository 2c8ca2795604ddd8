#pragma once

#include <mutex>

#include "core/fail.hpp"
#include "io/publish/journal.hpp"

namespace rasterproc {

/// Runs `work`, and has any failure name the folder.
auto in_scratch_folder(const Location& folder, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(ErrorKind::output,
         "cannot hold temporary data in {}: {}; `--temp-dir` chooses another folder", folder,
         error.what());
  }
}

/// A file of blocks that a phase makes for later ones. Any thread may use it.
///
/// One with a name has a journal, as an output has, by which a later run takes up its blocks.
class ScratchFile {
 public:
  /// Makes a file that goes however the process ends.
  explicit ScratchFile(const Location& folder);
  /// Takes up the file at `path` if it has that fingerprint, and otherwise starts it anew.
  ScratchFile(const Location& path, const Fingerprint& fingerprint);

  /// Whether there is a named file at `path`; its fingerprint; and its removal, once it is closed.
  static bool exists(const Location& path);
  static Fingerprint fingerprint_of(const Location& path);
  static void remove(const Location& path);

  [[nodiscard]] std::uint64_t size() const { return file_.size(); }
  void resize(std::uint64_t bytes) const;
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  void write(std::uint64_t offset, std::span<const std::byte> data) const;

  /// Notes a block that has been written.
  void record(const Journal::Entry& entry);
  /// What earlier runs have noted of blocks from 0 to `blocks`. Nothing is synced, so an entry
  /// proves nothing until its checksum is verified.
  std::vector<Journal::Entry> take_entries(std::int64_t blocks);

 private:
  Location folder_;
  std::vector<Journal::Entry> entries_;
  os::File file_;
  std::mutex journal_mutex_;
  std::optional<Journal> journal_;
};

}  // namespace rasterproc
