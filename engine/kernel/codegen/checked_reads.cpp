#include "kernel/codegen/checked_reads.hpp"

#include <map>
#include <set>

#include "core/fail.hpp"

namespace rasterproc {
namespace {

struct ImageFunctions {
  std::set<std::string_view> names;
  std::set<std::size_t> declared_at;  ///< The offsets of their names where they are declared.
};

/// Finds the functions that take an image. Only a declaration has a type between its brackets.
ImageFunctions functions_with_images(Tokens code) {
  ImageFunctions functions;
  for (std::size_t i = 0; i + 1 < code.size(); ++i) {
    if (code[i] == "{") i = closing_bracket(code, i);
    if (i + 1 >= code.size() || !code[i].is_name() || code[i + 1] != "(") continue;
    if (mentions(code.subspan(i, closing_bracket(code, i + 1) - i), "image2d_t")) {
      functions.names.insert(code[i].text);
      functions.declared_at.insert(code[i].offset);
    }
  }
  return functions;
}

}  // namespace

std::string with_checked_reads(const KernelFile& file) {
  const std::string& source = file.source.text();
  const Tokens tokens = file.source.tokens();
  if (file.uses.normalized_coordinates) {
    fail(ErrorKind::usage, "`--check` cannot follow the normalized coordinates of {}; leave it out",
         file.info.name);
  }
  ImageFunctions functions = functions_with_images(file.code);
  functions.names.insert("read_imagef");
  for (const Tokens line : directives_in(tokens)) {
    if (line.size() == 4 && line[1] == "define" && functions.names.contains(line[3].text))
      functions.names.insert(line[2].text);
  }

  std::multimap<std::size_t, std::string_view> insertions;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "read_imagef") insertions.emplace(tokens[i].offset, "rp_");
    if (tokens[i + 1] != "(" || !functions.names.contains(tokens[i].text)) continue;
    const std::size_t close = closing_bracket(tokens, i + 1);
    if (close == tokens.size()) continue;
    const bool declares = functions.declared_at.contains(tokens[i].offset);
    insertions.emplace(tokens[close].offset, declares ? ", global int* rp_reach" : ", rp_reach");
  }

  std::string result;
  std::size_t copied = 0;
  for (const auto& [offset, text] : insertions) {
    result.append(source, copied, offset - copied).append(text);
    copied = offset;
  }
  return result.append(source, copied);
}

}  // namespace rasterproc
