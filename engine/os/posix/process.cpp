// The process's arguments, terminal, threads and end.

#include "rasterproc/process.hpp"

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "core/fail.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

std::atomic<int> caught_signal = 0;
std::string crash_message;

/// A second signal is a request too, since `timeout` sends its own twice.
void on_stop_signal(int number) {
  std::signal(number, caught_signal.exchange(number) == number ? SIG_DFL : on_stop_signal);
}

void on_crash(int number) {
  static std::atomic_flag has_spoken;
  // Other threads may crash too, and must not end the process before the first has spoken.
  while (has_spoken.test_and_set()) has_spoken.wait(true);
  std::fputs(crash_message.c_str(), stderr);  // it is unbuffered, so this allocates nothing
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

std::vector<std::string> start_program(int count, char** arguments) {
  return {arguments + 1, arguments + count};
}

void heed_stop_requests() {
  // A signal that was ignored stays so, as Ctrl-C is in a background job and SIGHUP under nohup.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_stop_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // Nobody reading the messages is no reason to stop, and a file too large is an ordinary error.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int stop_request() { return caught_signal; }

void end_program(int status) { std::_Exit(status); }

void say_in_a_crash(std::string message) {
  crash_message = std::move(message);
  for (const int number : {SIGSEGV, SIGILL, SIGABRT, SIGBUS}) std::signal(number, on_crash);
}

std::optional<int> terminal_columns() {
  if (isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void os::refuse_if_forked() {
  static const pid_t first_user = getpid();
  if (getpid() == first_user) return;
  fail(ErrorKind::device,
       "this process was forked from one that had started OpenCL, whose threads it lacks; spawn it "
       "instead, or fork before the first job");
}

std::uint64_t os::thread_stack_bytes() {
  pthread_attr_t attributes;
  std::size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

}  // namespace rasterproc
