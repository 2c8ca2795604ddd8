#include "io/publish/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libdeflate.h>

#include <fstream>
#include <locale>
#include <sstream>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view journal_title = "rasterproc journal ";
constexpr std::string_view journal_version = "1";

/// A line of the journal: the text's digest, and then the text.
std::string sealed(std::string_view text) { return fmt::format("{} {}\n", digest(text), text); }

/// The text of a sealed line, or nothing if its digest does not match.
std::optional<std::string> unsealed(const std::string& line) {
  std::string text = line.substr(std::min(line.find(' '), line.size() - 1) + 1);
  return sealed(text) == line + '\n' ? std::optional(text) : std::nullopt;
}

Fingerprint parse_fingerprint(const std::string& text) {
  Fingerprint fingerprint;
  std::istringstream stream(text);
  for (std::string name, value;
       std::getline(stream, name, '=') && std::getline(stream, value, '\t');)
    fingerprint[name] = value;
  return fingerprint;
}

std::optional<Journal::Entry> parse_entry(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  Journal::Entry entry;
  if (!(stream >> entry.level >> entry.block >> entry.offset >> entry.checksum))
    return std::nullopt;
  for (std::uint64_t size = 0; stream >> size;) entry.sizes.push_back(size);
  return entry;
}

}  // namespace

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t so_far) {
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

std::string digest(std::string_view text) {
  return fmt::format("{:08x}", checksum(std::as_bytes(std::span(text))));
}

std::optional<Journal::Contents> Journal::read(std::istream& file) {
  const auto next_line = [&file] {
    std::string line;
    return std::getline(file, line) && !line.empty() ? unsealed(line) : std::nullopt;
  };
  const std::optional<std::string> title = next_line();
  if (!title || !title->starts_with(journal_title)) return std::nullopt;
  if (title->substr(journal_title.size()) != journal_version) {
    fail(ErrorKind::output, "its journal is from a later release of rasterproc");
  }
  const std::optional<std::string> fingerprint = next_line();
  if (!fingerprint) return std::nullopt;

  Contents contents{parse_fingerprint(*fingerprint), {}};
  while (file) {
    if (auto entry = parse_entry(next_line().value_or("")))
      contents.entries.push_back(std::move(*entry));
  }
  return contents;
}

std::optional<Journal::Contents> Journal::read(const Location& path) {
  std::ifstream file(os::native_path(path), std::ios::binary);
  return read(file);
}

Journal::Journal(const Location& path, const Fingerprint& fingerprint)
    : file_(path), end_(file_.size()) {
  if (end_ > 0) {
    append("\n");  // the last line may have been cut short
    return;
  }
  std::string line;
  for (const auto& [name, value] : fingerprint)
    line += fmt::format("{}={}\t", name, replaced(replaced(value, "\t", " "), "\n", " "));
  append(sealed(fmt::format("{}{}", journal_title, journal_version)) + sealed(line));
}

void Journal::add(const Entry& entry) {
  append(sealed(fmt::format("{} {} {} {} {}", entry.level, entry.block, entry.offset,
                            entry.checksum, fmt::join(entry.sizes, " "))));
}

void Journal::append(std::string_view text) {
  file_.write(end_, std::as_bytes(std::span(text)));
  end_ += text.size();
}

}  // namespace rasterproc
