#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/source/source_text.hpp"
#include "kernel/source/tokens.hpp"
#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// The name and arguments of the kernel function of a file in the plain form.
struct Signature {
  struct Argument {
    enum class Kind { input, output, scalar };

    Kind kind = Kind::scalar;
    std::string name;
    PixelType type = PixelType::float32;  ///< Only a scalar has a type.

    /// Whether it receives the padded tile's width or height.
    [[nodiscard]] bool is_frame_size() const;
  };

  std::string entry;
  std::string place;  ///< "file:line"
  std::vector<Argument> arguments;
  std::optional<Size> work_group_hint;
};

/// Reads the signature from the source, so that its parameters are known without a device.
/// `code` is from code_without_aliases. Nothing if there is no kernel function; `entry` may be
/// empty if there is just one.
std::optional<Signature> find_signature(const SourceText& source, Tokens code,
                                        const std::string& entry);

/// The type that a scalar of OpenCL C has, given the words of its declaration.
std::optional<PixelType> scalar_type(const std::vector<std::string>& words);

}  // namespace rasterproc
