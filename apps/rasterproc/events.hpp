// The lines of JSON that `--progress json` writes on standard output. docs/reference/report.md
// has the format. Any thread may call these.
#pragma once

#include <string>
#include <vector>

#include "rasterproc/engine.hpp"

namespace rasterproc::cli {

/// Whether a command line that cannot be parsed seems to ask for events.
bool mentions_events(const std::vector<std::string>& arguments);

/// The same callbacks, which now write their events too.
Callbacks with_events(const Callbacks& callbacks);

void write_end(const Report& report);
void write_failure(const std::string& message, int exit_status);

}  // namespace rasterproc::cli
