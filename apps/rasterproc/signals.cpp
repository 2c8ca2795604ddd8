#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace rasterproc::cli {
namespace {

std::atomic<int> caught = 0;

/// A signal asks the job to stop and tidy up, and so does a second, since `timeout` sends its own
/// twice. A third ends the process at once.
void on_signal(int number) {
  std::signal(number, caught.exchange(number) == number ? SIG_DFL : on_signal);
}

void handle(int number) {
  // A signal that was ignored stays so, as Ctrl-C is in a background job and SIGHUP under nohup.
  if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
}

}  // namespace

void heed_signals() {
  handle(SIGINT);
  handle(SIGTERM);
#ifdef SIGHUP
  handle(SIGHUP);
  // Nobody reading the messages is no reason to stop, and a file too large is an ordinary error.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

int caught_signal() { return caught; }

}  // namespace rasterproc::cli
