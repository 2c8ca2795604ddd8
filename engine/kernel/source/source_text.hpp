#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"
#include "kernel/source/embedded.hpp"
#include "kernel/source/tokens.hpp"

namespace rasterproc {

/// Reads a kernel's file. Throws a kernel error if it is unreadable or too large.
std::string read_kernel_text(const Location& path);

/// A kernel's text as plain_text() gives it. Throws if it is too large.
std::string normalized(std::string_view text, std::string_view name);

/// A kernel's code with its `#include "files"` written out, ready for a compiler.
///
/// Its `#line` directives number the files rather than name them, so a path never reaches the
/// compiler, and a copy of a kernel elsewhere is the same program to every cache.
class SourceText {
 public:
  struct File {
    std::string name;
    std::string text;
    bool is_on_disk;
    std::size_t end = 0;  ///< Where the file ends in text(): after the files that it includes.
  };

  /// A run of lines from one file. In text(), a #line directive stands before each.
  struct Piece {
    std::size_t offset;
    std::size_t bytes;
    std::size_t file;
    std::ptrdiff_t line;
  };

  /// `text` must be normalized. Includes are sought in `folder`, then among the `headers`.
  SourceText(std::string_view text, const std::string& name, const std::optional<Location>& folder,
             std::span<const EmbeddedFile> headers = built_in_headers());

  // A move keeps the tokens valid: the text is too long for the small-string optimisation.
  SourceText(SourceText&&) = default;
  SourceText& operator=(SourceText&&) = default;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Tokens tokens() const { return tokens_; }
  /// The kernel's own file, and then each that is included.
  [[nodiscard]] const std::vector<File>& files() const { return files_; }

  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

  /// "file:line" of an offset into text().
  [[nodiscard]] std::string locate(std::size_t offset) const;
  /// Rewrites the compiler's log to name the user's own files and lines. `program` is what was
  /// compiled, and ends with the lines of text().
  [[nodiscard]] std::string translate_log(std::string log, std::string_view program) const;

 private:
  void append_file(std::string_view text, const std::string& name,
                   const std::optional<Location>& folder);
  void open_include_guard(const std::string& name);
  void append_piece(std::string_view text, std::size_t start, std::size_t end, std::size_t file);

  std::span<const EmbeddedFile> headers_;
  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Location> including_;
  int open_conditionals_ = 0;
  std::vector<std::string> included_once_;  ///< Files with #pragma once, surely included.
  std::vector<File> files_;
  std::vector<Piece> pieces_;
};

}  // namespace rasterproc
