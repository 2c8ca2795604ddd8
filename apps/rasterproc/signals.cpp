#include "signals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <atomic>
#include <csignal>
#include <cstdio>

namespace rasterproc::cli {
namespace {

std::atomic<int> caught = 0;

/// A signal asks the job to stop and tidy up, and so does a second, since `timeout` sends its own
/// twice. A third ends the process at once.
void on_signal(int number) {
  std::signal(number, caught.exchange(number) == number ? SIG_DFL : on_signal);
}

std::string crash_message;

void on_crash(int number) {
  static std::atomic_flag has_spoken;
  // Other threads may crash too, and must not end the process before the first has spoken.
  while (has_spoken.test_and_set()) has_spoken.wait(true);
  std::fputs(crash_message.c_str(), stderr);  // it is unbuffered, so this allocates nothing
  std::signal(number, SIG_DFL);
  std::raise(number);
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

void name_kernels_in_a_crash(const Job& job) {
  std::vector<std::string> suspects;
  for (const Chain& chain : job.chains) {
    for (const Step& step : chain.steps) {
      const std::string& name = step.kernel.info().name;
      if (name.ends_with(".cl") || name.find('/') != std::string::npos) suspects.push_back(name);
    }
  }
  if (suspects.empty()) return;
  crash_message = fmt::format(
      "rasterproc: crashed, most likely because {} reads or writes past its halo or past an array; "
      "{}\n",
      fmt::join(suspects, " or "),
      job.check ? "--check cannot guard a buffer or an array" : "run it with --check");
  for (const int number : {SIGSEGV, SIGILL, SIGABRT}) std::signal(number, on_crash);
#ifdef SIGBUS
  std::signal(SIGBUS, on_crash);
#endif
}

int caught_signal() { return caught; }

}  // namespace rasterproc::cli
