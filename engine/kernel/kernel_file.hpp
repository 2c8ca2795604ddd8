#pragma once

#include <optional>
#include <string>

#include "core/location.hpp"
#include "kernel/expression/calc.hpp"
#include "kernel/header/header.hpp"
#include "kernel/source/signature.hpp"
#include "kernel/source/source_text.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// What a kernel's code asks of the engine, going by the names that it mentions.
struct KernelUses {
  bool cell_size = false;
  bool ground = false;        ///< cell_size, the grid's orientation or the unit's length.
  bool north = false;         ///< The grid's orientation, in a kernel that is not isotropic.
  bool position = false;      ///< Also through its place or its levels.
  bool globe = false;         ///< The part of a place that needs a CRS.
  bool input_types = false;   ///< type_of: an expression, or a kernel with a ramp or classes.
  bool vectors = false;       ///< PIXELS, and with it the type `reals`.
  bool local_memory = false;  ///< `local`, in the plain form.
};

/// A parsed kernel file: all that can be known of it without arguments or a device.
struct KernelFile {
  KernelInfo info;  ///< From the header, completed from a plain kernel's signature.
  SourceText source;
  std::optional<Header> header;    ///< The pixel form always has one.
  std::optional<Signature> plain;  ///< Set only for the plain form.
  std::vector<Token> live;         ///< The source's tokens after without_dead_branches.
  std::vector<Token> code;         ///< `live` after code_without_aliases.

  KernelUses uses{};
  bool declares_outputs = true;  ///< False if they come from a plain kernel's signature.
  /// Set only for an expression, whose `info` has the user's names where `header` has its own.
  std::optional<Calculation> calculation{};
  std::vector<Kernel> used{};  ///< One for each of the header's uses.
  /// For an expression, one for each of its statistics whose argument is more than an input.
  std::vector<Kernel> arguments{};
  bool is_copy = false;  ///< Whether it is what a chain with no step runs.

  [[nodiscard]] bool takes_stack() const;
  /// Whether a function of the pixel form takes PIXELS, and so computes several cells at once.
  [[nodiscard]] bool is_vectorised(std::string_view function) const;
  [[nodiscard]] bool is_expression() const { return info.name == expression_name; }
  [[nodiscard]] bool is_built_in() const;
  [[nodiscard]] bool ends_chain() const { return info.result != KernelResult::cells; }
  /// Whether it ends a chain with features that it finds in the results of operations.
  [[nodiscard]] bool traces_stores() const { return ends_chain() && !header->traced.empty(); }
  /// Whether the user has written its OpenCL, which may then read or write anywhere.
  [[nodiscard]] bool is_users() const { return !is_expression() && !is_built_in(); }
  /// What messages call the kernel.
  [[nodiscard]] std::string title() const { return is_expression() ? "`--calc`" : info.name; }

  static constexpr std::string_view expression_name = "--calc";
};

inline const std::shared_ptr<const KernelFile>& file_of(const Kernel& kernel) {
  return kernel.file_;
}

inline Kernel kernel_of(KernelFile file) { return Kernel(std::move(file)); }

/// Parses a built-in kernel. Nothing if there is none of that name.
std::optional<KernelFile> parse_built_in(const std::string& name, const std::string& entry = {});

KernelFile parse_expression(const std::string& text, const CalcOptions& options = {});

/// A built-in kernel that may give features, as one that does.
KernelFile giving_features(const std::string& name);

/// The expression that gives each of its inputs, with its type and nodata value.
KernelFile copying_kernel(std::size_t inputs);

/// Parses and checks a kernel, and those that it uses. `folder` holds its includes; `entry` picks a
/// kernel function. `depth` counts the kernels by which it is used.
KernelFile parse_kernel_file(std::string_view text, const std::string& name,
                             const std::optional<Location>& folder, const std::string& entry,
                             int depth = 0);
KernelFile load_kernel_file(const Location& path, const std::string& entry, int depth = 0);

}  // namespace rasterproc
