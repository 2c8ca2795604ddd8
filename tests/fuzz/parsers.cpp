#include "fuzz/parsers.hpp"

#include <sstream>

#include "core/text.hpp"
#include "io/checks/expected_size.hpp"
#include "io/publish/journal.hpp"
#include "io/tiff/directory.hpp"
#include "kernel/codegen/generate.hpp"
#include "kernel/private_arrays.hpp"
#include "kernel/tables/class_table.hpp"
#include "kernel/tables/matrix.hpp"
#include "kernel/tables/ramp.hpp"
#include "rasterproc/error.hpp"
#include "support/binding.hpp"

namespace rasterproc::test {
namespace {

void prepare(const Kernel& kernel) {
  Step step{kernel};
  if (kernel.info().halo.empty()) step.halo = Halo{1, 1};
  for (const Parameter& parameter : kernel.info().parameters) {
    if (parameter.default_value || parameter.type == ParameterType::interval) continue;
    const bool has_rows =
        parameter.type == ParameterType::ramp || parameter.type == ParameterType::classes;
    step.parameters[parameter.name] = has_rows ? "0,1,2,3" : "1";
  }
  const BoundKernel bound = bind_step(step, [](double metres) { return metres; });
  generate(bound, {.precision = Precision::float64, .reach_record = 0});
  private_array_bytes(bound, Precision::float32);
  std::ignore = bound.reach_parameter();
}

/// Wires the text as an expression, and as a step's `--from`, among a named input and a named step.
void wire_names(const std::string& text) {
  static const Step named{.kernel = Kernel::find("svf"), .known_as = "sky"};
  Step last{text.starts_with("from ") ? named.kernel : Kernel::from_expression(text)};
  if (text.starts_with("from ")) set_option(last, "from", text.substr(5));
  wire({{{.from = "dem.tif", .known_as = "dem"}}, {{{named, last}, {}}}});
}

/// The text as a journal whose checksums are right, which a fuzzer would never hit upon.
std::string with_checksums(const std::string& text) {
  std::string journal;
  const std::string lines = "rasterproc journal 1\n" + text;
  for (const std::string_view line : split_lines(lines))
    journal += fmt::format("{} {}\n", digest(line), line);
  return journal;
}

void allowing_errors(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

}  // namespace
}  // namespace rasterproc::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace rp = rasterproc;
  const std::string text(data, data + size);
  rp::test::allowing_errors([&] { rp::test::prepare(rp::Kernel::from_source(text)); });
  rp::test::allowing_errors([&] { rp::test::prepare(rp::Kernel::from_expression(text)); });
  // After a semicolon, the text cannot name a file.
  rp::test::allowing_errors([&] { rp::read_matrix(";" + text); });
  rp::test::allowing_errors([&] { std::ignore = rp::read_ramp(";" + text).matrix({-1, 1}); });
  rp::test::allowing_errors([&] { std::ignore = rp::read_class_table(";" + text).integer_type(); });
  rp::test::allowing_errors([&] { rp::read_interval(text); });
  rp::test::allowing_errors([&] { rp::test::wire_names(text); });
  std::istringstream journal(text);
  rp::test::allowing_errors([&] { rp::Journal::read(journal); });
  std::istringstream sealed(rp::test::with_checksums(text));
  rp::test::allowing_errors([&] { rp::Journal::read(sealed); });

  const std::span bytes = std::as_bytes(std::span(text));
  rp::test::allowing_errors([&] { rp::read_directories(bytes); });
  rp::Buffer copy(bytes.begin(), bytes.end());
  const rp::MemoryFile file(copy);
  rp::expected_netcdf_bytes(file.name());
  rp::expected_pcidsk_bytes(file.name());
  return 0;
}
