#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/source/tokens.hpp"

namespace rasterproc {

/// The contents of a kernel file.
std::string read_kernel_text(const std::filesystem::path& path);

/// Without a byte-order mark or the no-break spaces of text copied from a web page, and with "\n"
/// for every line ending.
std::string normalized(std::string_view text, std::string_view name);

/// A kernel's code with its `#include "files"` written out, ready for a compiler.
///
/// Its `#line` directives number the files rather than name them. So a name never reaches the
/// compiler, and a copy of a kernel elsewhere is the same program to every cache.
class SourceText {
 public:
  struct File {
    std::string name;
    std::string text;
    bool is_on_disk;
    std::size_t end = 0;  ///< In text(), and so after those of the files that it includes.
  };

  /// A run of lines from one file. In text(), a #line directive stands before each.
  struct Piece {
    std::size_t offset;
    std::size_t bytes;
    std::size_t file;
    std::ptrdiff_t line;
  };

  /// `text` is normalized. Included files are looked for in `folder`, and then among the built-in.
  SourceText(std::string_view text, const std::string& name,
             const std::optional<std::filesystem::path>& folder);

  // Tokens view the text, which a move leaves where it is, being never short.
  SourceText(SourceText&&) = default;
  SourceText& operator=(SourceText&&) = default;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Tokens tokens() const { return tokens_; }
  /// The kernel's own file, and then each that is included.
  [[nodiscard]] const std::vector<File>& files() const { return files_; }

  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

  /// "file:line" of an offset into text().
  [[nodiscard]] std::string locate(std::size_t offset) const;
  /// The log of compiling `program`, which ends with the lines of text(), with the user's own files
  /// and lines.
  [[nodiscard]] std::string translate_log(std::string log, std::string_view program) const;

 private:
  void append_file(std::string_view text, const std::string& name,
                   const std::optional<std::filesystem::path>& folder);
  void append_piece(std::string_view text, std::size_t start, std::size_t end, std::size_t file);

  std::string text_;
  std::vector<Token> tokens_;
  std::vector<std::filesystem::path> including_;
  int open_conditionals_ = 0;
  std::vector<std::string> spent_;  ///< Files with #pragma once that have surely been included.
  std::vector<File> files_;
  std::vector<Piece> pieces_;
};

}  // namespace rasterproc
