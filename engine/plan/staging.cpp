#include "plan/staging.hpp"

#include <limits>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

bool takes_integers(const Signature::Argument& argument) {
  return argument.is_buffer() && !is_floating(argument.type);
}

/// Whether a type of integers holds every value of another type.
bool holds_all(PixelType integers, PixelType other) {
  return with_type(other, [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return holds(integers, std::int64_t{std::numeric_limits<T>::lowest()}) &&
             holds(integers, std::uint64_t{std::numeric_limits<T>::max()});
    }
    return false;
  });
}

}  // namespace

Staged staged_input(const BoundKernel& kernel, const Signature::Argument& argument,
                    const Graph::Value& value) {
  if (!takes_integers(argument)) return {argument, kernel.channels};
  const std::string subject = fmt::format("'{}' of {} is a buffer of {}", argument.name,
                                          kernel.file->title(), opencl_name(argument.type));
  if (!value.type || !holds_all(argument.type, *value.type)) {
    fail(ErrorKind::usage, "{}, which cannot hold its input's {} values; declare it as float",
         subject, value.type ? to_string(*value.type) : "scaled or computed");
  }
  if (value.has_mask || (value.nodata && !holds(argument.type, *value.nodata))) {
    fail(ErrorKind::usage,
         "{}, which has no value for its input's missing cells; declare it as float, or choose one "
         "with `--src-nodata`",
         subject);
  }
  return {argument, 1, value.nodata};
}

Staged staged_output(const BoundKernel& kernel, const Signature::Argument& argument,
                     const Graph::Value* value) {
  const bool has_nodata = takes_integers(argument) && value != nullptr && value->nodata &&
                          holds(argument.type, *value->nodata);
  return {argument, kernel.channels, has_nodata ? value->nodata : std::nullopt};
}

Halo blind_border(const BoundKernel& kernel, const Staged& input) {
  if (!takes_integers(input.argument) || input.nodata || kernel.edge != Edge::nodata) return {};
  return {kernel.period > 0 ? 0 : kernel.halo.x, kernel.halo.y};
}

}  // namespace rasterproc
