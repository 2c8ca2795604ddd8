// Inside the engine, a message names an option as `--name` or `--name value`, with the backquotes.
// It is put into the caller's terms here, as it leaves, and its URLs lose their secrets.
#pragma once

#include "rasterproc/error.hpp"
#include "rasterproc/options.hpp"

namespace rasterproc {

/// The spelling of the innermost ScopedSpelling on this thread, or else C++'s.
Spelling current_spelling();

std::string respelled(std::string_view message, Spelling spelling);

/// Runs the body of a public function, and respells an error from it.
auto respelling_errors(const auto& body, Spelling spelling = current_spelling()) {
  try {
    return body();
  } catch (const Error& error) {
    const std::string message = respelled(error.what(), spelling);
    if (message == error.what()) throw;  // it may be of a class of the caller's own
    throw Error(error.kind(), message);
  }
}

}  // namespace rasterproc
