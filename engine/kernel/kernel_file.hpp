#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kernel/header/header.hpp"
#include "kernel/source/signature.hpp"
#include "kernel/source/source_text.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// All that can be known of a kernel file without arguments or a device.
struct KernelFile {
  KernelInfo info;  ///< The header's, completed from a plain kernel's signature.
  SourceText source;
  std::optional<Header> header;  ///< The pixel form always has one.
  std::optional<Signature> plain;
  std::vector<Token> live;  ///< From without_dead_branches.
  std::vector<Token> code;  ///< From code_without_aliases.

  /// Whether a function of the pixel form takes PIXELS, and so computes several cells at once.
  [[nodiscard]] bool is_vectorised(std::string_view function) const;

  [[nodiscard]] bool uses_local_memory() const {
    return plain && (mentions(code, "local") || mentions(code, "__local"));
  }
};

inline const KernelFile& file_of(const Kernel& kernel) { return *kernel.file_; }

KernelFile parse_kernel_file(std::string_view text, const std::string& name,
                             const std::optional<std::filesystem::path>& folder,
                             const std::string& entry);

}  // namespace rasterproc
