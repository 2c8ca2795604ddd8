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
    enum class Kind {
      input,       ///< An image or a buffer.
      output,      ///< An image or a buffer.
      scalar,      ///< A parameter.
      width,       ///< The padded tile's.
      height,      ///< The padded tile's.
      cell_count,  ///< The padded tile's.
      sampler,
      matrix,       ///< A pointer to a matrix parameter.
      local_array,  ///< A pointer to as many elements as a parameter says.
    };

    Kind kind = Kind::scalar;
    std::string name;
    PixelType type = PixelType::float32;  ///< Of a number, or of what a pointer points to.
    bool is_image = false;
    int vector_size = 1;  ///< Only the elements of a local array may be vectors.

    [[nodiscard]] bool holds_cells() const { return kind == Kind::input || kind == Kind::output; }
    [[nodiscard]] bool is_buffer() const { return holds_cells() && !is_image; }
  };

  std::string entry;
  std::string place;  ///< "file:line"
  std::vector<Argument> arguments;
  std::optional<Size> work_group_hint;
  bool is_one_dimensional = false;  ///< Whether get_global_id(0) counts all the cells.
  bool has_rows_first = false;      ///< Whether get_global_id(0) is the row.

  [[nodiscard]] bool has_images() const;
  [[nodiscard]] bool has_buffers() const;
  /// The arguments of one kind, in order.
  [[nodiscard]] std::vector<Argument> all(Argument::Kind kind) const;
};

/// Reads the signature from the source, so that its parameters are known without a device.
/// `code` is from code_without_aliases. Nothing if there is no kernel function; `entry` may be
/// empty if there is just one. A buffer that is not const is an output, and a number a scalar,
/// until kernel/plain_form.hpp has looked at the whole file.
std::optional<Signature> find_signature(const SourceText& source, Tokens code,
                                        const std::string& entry);

/// A type's name in OpenCL C, such as "uchar".
std::string_view opencl_name(PixelType type);

/// The type that a scalar of OpenCL C has, given the words of its declaration.
std::optional<PixelType> scalar_type(const std::vector<std::string>& words);

}  // namespace rasterproc
