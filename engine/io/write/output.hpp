// The kinds of output.

#pragma once

#include <memory>
#include <mutex>

#include "core/fail.hpp"
#include "raster/raster.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

[[nodiscard]] inline bool is_file(const Output& output) {
  return std::holds_alternative<std::string>(output.to);
}

/// Whether it has a place to say which value is missing.
[[nodiscard]] bool declares_nodata(const Output& output);

/// Whether it borrows nothing.
[[nodiscard]] bool is_between_files(const Job& job);

/// Throws if two outputs are the same, or one that is borrowed is an input as well.
void check_outputs_are_apart(const Job& job);

/// The output with the type and the nodata value that a view or a dataset settles. Throws if that
/// is not the size of the result, or an option does not apply to it.
Output resolve_output(Output output, Size size, std::size_t bands);

/// For an output that is not a file. What is not safe on several threads is written under the
/// `turn`.
std::unique_ptr<Destination> borrow(const Output& output, const Raster& raster,
                                    std::mutex& caller_mutex, const Warn& warn);

}  // namespace rasterproc
