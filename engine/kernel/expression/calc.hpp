#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rasterproc {

/// Translates a `--calc` expression of the inputs A, B and so on into a kernel file. Only parsed
/// names and numbers are copied into it. A mistake is a usage error that points at its column.
///
/// The source compares the input A with a constant in the type `rp_type_A`, and so on.
std::string calc_source(std::string_view text);

/// What an expression makes of classes, which must never be averaged.
struct ClassFlow {
  /// Whether every result is made of truth values and whole literals.
  bool makes_classes = false;
  /// An input whose value every result is, unless it is such a class, as in `B > 0 ? A : nan`.
  std::optional<std::size_t> passed_input{};
};

/// `text` must be an expression that calc_source accepts.
ClassFlow class_flow(std::string_view text);

}  // namespace rasterproc
