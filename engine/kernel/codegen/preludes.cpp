#include "kernel/codegen/preludes.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "kernel/source/embedded.hpp"

namespace rasterproc {

std::string prelude(std::string_view name) {
  const auto files = prelude_files();
  return fmt::format("#line 1 \"<rasterproc>/{}.cl\"\n{}", name,
                     std::ranges::find(files, name, &EmbeddedFile::name)->text);
}

std::string planes_prelude(const Target& target) {
  return fmt::format(
      "{}#define RP_DOUBLE {:d}\n#define RP_IMAGES {:d}\n#define RP_ITEM_PER_ROW {:d}\n{}",
      prelude("common"), target.precision == Precision::float64, target.storage == Storage::image,
      target.item_per_row, prelude("planes"));
}

std::string check_prelude(const BoundKernel& bound, const Target& target) {
  return fmt::format("#define RP_HALO ((int2)({}, {}))\n#define RP_RECORD {}\n{}", bound.halo.x,
                     bound.halo.y, target.reach_record.value(), prelude("check"));
}

Argument number_argument(const BoundKernel& bound, const std::string& name, PixelType type) {
  const double value = bound.values.at(name);
  if (!holds(type, value)) {
    fail(ErrorKind::usage, "{}: {} does not fit the kernel's {}", name, value, to_string(type));
  }
  return {.kind = Argument::Kind::number, .type = type, .value = value};
}

}  // namespace rasterproc
