#pragma once

namespace rasterproc::cli {

/// Makes SIGINT, SIGTERM and SIGHUP requests to stop. Call it before the device starts.
void heed_signals();

/// The signal that has asked the job to stop, or 0.
int caught_signal();

}  // namespace rasterproc::cli
