#pragma once

namespace rasterproc::cli {

/// Makes SIGINT, SIGTERM and SIGHUP requests to stop.
///
/// Call it before the device starts, and again once the kernel is compiled: a driver's LLVM puts
/// one-shot handlers in front of ours, through which a second signal would end the process.
void heed_signals();

/// The signal that has asked the job to stop, or 0.
int caught_signal();

}  // namespace rasterproc::cli
