#include "kernel/checked_reads.hpp"

#include <map>
#include <set>

namespace rasterproc {
namespace {

struct ImageFunctions {
  std::set<std::string_view> names;
  std::set<std::size_t> declared_at;  ///< The offsets of the names.
};

/// Only a declaration has a type between its brackets.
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
  const ImageFunctions functions = functions_with_images(file.code);

  std::multimap<std::size_t, std::string_view> insertions;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool is_read = tokens[i] == "read_imagef";
    if (tokens[i + 1] != "(" || (!is_read && !functions.names.contains(tokens[i].text))) continue;
    const std::size_t close = closing_bracket(tokens, i + 1);
    const std::vector<Tokens> arguments = split_at_commas(tokens.subspan(i + 2, close - i - 2));
    if (close == tokens.size() || arguments.empty() || arguments.back().empty()) continue;
    if (is_read) {
      insertions.emplace(arguments.back().front().offset, "rp_checked(");
      insertions.emplace(tokens[close].offset, ", rp_reach)");
    } else {
      const bool declares = functions.declared_at.contains(tokens[i].offset);
      insertions.emplace(tokens[close].offset, declares ? ", global int* rp_reach" : ", rp_reach");
    }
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
