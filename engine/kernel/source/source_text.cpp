#include "kernel/source/source_text.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/bytes.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_source_bytes = 4 * mib;
constexpr std::size_t most_include_depth = 16;

std::string placeholder(std::size_t file) { return fmt::format("rp_file_{}.cl", file); }

void check_size(std::size_t bytes, std::string_view name) {
  if (bytes > most_source_bytes) {
    fail(ErrorKind::kernel, "{} is larger than {}, the limit for a kernel's source", name,
         format_bytes(most_source_bytes));
  }
}

struct Included {
  Location path;
  std::string text;
  std::optional<Location> folder;
};

std::optional<Included> find_included(std::string_view name, const std::optional<Location>& folder,
                                      std::span<const EmbeddedFile> headers) {
  const Location path = (folder.value_or("") / name).lexically_normal();
  if (std::error_code unknown; folder && fs::exists(path, unknown)) {
    return Included{path, normalized(read_kernel_text(path), path.text()), path.parent_path()};
  }
  for (const EmbeddedFile& file : headers) {
    if (name == fmt::format("{}.h", file.name))
      return Included{name, std::string(file.text), std::nullopt};
  }
  return std::nullopt;
}

std::ptrdiff_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

bool is_pragma_once(Tokens line) {
  return line.size() == 3 && line[1] == "pragma" && line[2] == "once";
}

}  // namespace

std::string read_kernel_text(const Location& path) {
  if (os::is_real_folder(path)) fail(ErrorKind::kernel, "cannot read {}: Is a directory", path);
  std::ifstream file(os::native_path(path), std::ios::binary);
  std::string text;
  std::string chunk(64 * kib, '\0');
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    text.append(chunk, 0, static_cast<std::size_t>(file.gcount()));
    check_size(text.size(), path.text());
  }
  if (!file.eof()) {
    fail(ErrorKind::kernel, "cannot read {}: {}", path, std::generic_category().message(errno));
  }
  return text;
}

std::string normalized(std::string_view text, std::string_view name) {
  check_size(text.size(), name);
  return plain_text(text, name, ErrorKind::kernel);
}

SourceText::SourceText(std::string_view text, const std::string& name,
                       const std::optional<Location>& folder, std::span<const EmbeddedFile> headers)
    : headers_(headers) {
  append_file(text, name, folder);
  tokens_ = tokenize(text_);
}

void SourceText::append_file(std::string_view text, const std::string& name,
                             const std::optional<Location>& folder) {
  if (std::ranges::count(included_once_, name) > 0) return;
  const std::size_t file = files_.size();
  files_.push_back({name, std::string(text), folder.has_value()});
  const std::vector<Token> tokens = tokenize(text);
  const std::vector<Tokens> directives = directives_in(tokens);
  const bool is_guarded = std::ranges::any_of(directives, is_pragma_once) && file > 0;
  if (is_guarded) open_include_guard(name);

  std::size_t start = 0;
  for (const Tokens line : directives) {
    const std::string_view keyword = line.size() > 1 ? line[1].text : "";
    if (keyword.starts_with("if")) ++open_conditionals_;
    if (keyword == "endif") --open_conditionals_;
    // If an included file was in a branch that is skipped, so was the #line after it.
    if (start > 0 && (keyword == "endif" || keyword.starts_with("el"))) {
      const std::size_t end = line.back().offset + line.back().text.size();
      append_piece(text, std::exchange(start, end), end, file);
    }
    if (line.size() != 3 || keyword != "include" || !line[2].text.starts_with('"')) continue;
    const std::optional<Included> included =
        find_included(line[2].text.substr(1, line[2].text.size() - 2), folder, headers_);
    // The compiler reports a missing file, unless the line is in a branch that it skips.
    if (!included) continue;
    const Location& path = included->path;
    if (including_.size() == most_include_depth) {
      fail(ErrorKind::kernel, "{}:{}: includes are nested more than {} deep", name,
           line_at(text, line[0].offset), most_include_depth);
    }
    append_piece(text, start, line[0].offset, file);
    // A file that includes itself must rely on a guard to make that a no-op, so it is skipped.
    if (std::ranges::count(including_, path) == 0) {
      including_.push_back(path);
      append_file(included->text, path.text(), included->folder);
      including_.pop_back();
    }
    start = line[2].offset + line[2].text.size();
  }
  append_piece(text, start, text.size(), file);
  if (is_guarded) text_ += "#endif\n";
  files_[file].end = text_.size();
}

void SourceText::open_include_guard(const std::string& name) {
  // Within an #if, only the compiler knows whether this inclusion counts.
  if (open_conditionals_ == 0) included_once_.push_back(name);
  text_ += fmt::format("#ifndef RP_ONCE_{0}\n#define RP_ONCE_{0}\n",
                       std::ranges::find(files_, name, &File::name) - files_.begin());
}

void SourceText::append_piece(std::string_view text, std::size_t start, std::size_t end,
                              std::size_t file) {
  text_ += fmt::format("#line {} \"{}\"\n", line_at(text, start), placeholder(file));
  pieces_.push_back({text_.size(), end - start, file, line_at(text, start)});
  text_ += text.substr(start, end - start);
  text_ += '\n';
  check_size(text_.size(), files_[0].name);
}

std::string SourceText::locate(std::size_t offset) const {
  const Piece& piece = *std::prev(
      std::ranges::upper_bound(pieces_.begin() + 1, pieces_.end(), offset, {}, &Piece::offset));
  const std::string_view before =
      std::string_view(text_).substr(piece.offset, offset - piece.offset);
  return fmt::format("{}:{}", files_[piece.file].name,
                     piece.line + std::ranges::count(before, '\n'));
}

std::string SourceText::translate_log(std::string log, std::string_view program) const {
  // NVIDIA's compiler ignores #line, and counts the lines of the whole program.
  constexpr std::string_view label = "<kernel>:";
  const std::vector<std::string_view> lines = split_lines(text_);
  const std::size_t prelude_lines = split_lines(program).size() - lines.size();
  for (auto at = log.find(label); at != std::string::npos; at = log.find(label, at + 1)) {
    const char* digits = log.data() + at + label.size();
    std::size_t line = 0;
    const char* end = std::from_chars(digits, log.data() + log.size(), line).ptr;
    // Skip the prelude, and the #line directive that text() begins with.
    if (line < prelude_lines + 2 || line > prelude_lines + lines.size()) continue;
    const auto offset =
        static_cast<std::size_t>(lines[line - prelude_lines - 1].data() - text_.data());
    log.replace(at, label.size() + static_cast<std::size_t>(end - digits), locate(offset));
  }
  for (std::size_t file = 0; file < files_.size(); ++file) {
    log = replaced(std::move(log), placeholder(file), files_[file].name);
  }
  return log;
}

}  // namespace rasterproc
