#pragma once
#include "rasterproc/job.hpp"

namespace rasterproc::cli {

/// Makes SIGINT, SIGTERM and SIGHUP requests to stop. Call it before the device starts.
void heed_signals();

/// The signal that has asked the job to stop, or 0.
int caught_signal();

/// If the job has kernels of the user's, makes a crash name them and advise --check. On a CPU, a
/// kernel runs in this process and may read or write anywhere.
void name_kernels_in_a_crash(const Job& job);

}  // namespace rasterproc::cli
