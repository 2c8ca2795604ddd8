#include "io/scratch/scratch_file.hpp"

#include <utility>

namespace rasterproc {
namespace {

Location journal_of(const Location& path) { return path.with_suffix(".journal"); }

std::vector<Journal::Entry> entries_with(const Fingerprint& fingerprint, const Location& path) {
  std::optional<Journal::Contents> earlier = Journal::read(journal_of(path));
  if (earlier && earlier->fingerprint == fingerprint) return std::move(earlier->entries);
  ScratchFile::remove(path);
  return {};
}

}  // namespace

ScratchFile::ScratchFile(const Location& folder)
    : folder_(folder),
      file_(in_scratch_folder(folder, [&] { return os::File::temporary(folder); })) {}

ScratchFile::ScratchFile(const Location& path, const Fingerprint& fingerprint)
    : folder_(path.parent_path()),
      entries_(entries_with(fingerprint, path)),
      file_(in_scratch_folder(folder_, [&] { return os::File(path); })) {
  in_scratch_folder(folder_, [&] { journal_.emplace(journal_of(path), fingerprint); });
}

bool ScratchFile::exists(const Location& path) { return os::file_id(journal_of(path)).has_value(); }

Fingerprint ScratchFile::fingerprint_of(const Location& path) {
  return Journal::read(journal_of(path)).value_or(Journal::Contents{}).fingerprint;
}

void ScratchFile::remove(const Location& path) {
  std::error_code absent;
  for (const Location& file : {journal_of(path), path}) std::filesystem::remove(file, absent);
}

void ScratchFile::resize(std::uint64_t bytes) const {
  in_scratch_folder(folder_, [&] { file_.resize(bytes); });
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  in_scratch_folder(folder_, [&] { file_.read(offset, into); });
}

void ScratchFile::write(std::uint64_t offset, std::span<const std::byte> data) const {
  in_scratch_folder(folder_, [&] { file_.write(offset, data); });
}

void ScratchFile::record(const Journal::Entry& entry) {
  const std::scoped_lock lock(journal_mutex_);
  if (journal_) in_scratch_folder(folder_, [&] { journal_->add(entry); });
}

std::vector<Journal::Entry> ScratchFile::take_entries(std::int64_t blocks) {
  std::erase_if(entries_, [blocks](const Journal::Entry& entry) {
    return entry.block < 0 || entry.block >= blocks;
  });
  return std::exchange(entries_, {});
}

}  // namespace rasterproc
