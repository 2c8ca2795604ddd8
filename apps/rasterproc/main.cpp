#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>

#include "command.hpp"
#include "events.hpp"
#include "explain.hpp"
#include "help.hpp"
#include "paths.hpp"
#include "progress.hpp"
#include "rasterproc/process.hpp"
#include "rasterproc/rasterproc.hpp"
#include "report_file.hpp"
#include "watchdog.hpp"

namespace rasterproc::cli {
namespace {

/// GeoTIFFs bypass GDAL's cache, so it gets only a small share of the host's memory.
std::uint64_t take_cache_bytes(Resources& resources) {
  constexpr std::uint64_t most_cache_bytes = 64 << 20;
  std::uint64_t cache_bytes = most_cache_bytes;
  if (resources.host_memory_bytes) {
    cache_bytes = std::min(cache_bytes, *resources.host_memory_bytes / 8);
    *resources.host_memory_bytes -= cache_bytes;
  }
  return cache_bytes;
}

bool is_per_file(const Command& command, const Plan& plan) {
  return plan.outputs.size() != command.job->chains.size();
}

Callbacks callbacks_for(const Command& command, Console& console, Watchdog& watchdog,
                        std::uint64_t cache_bytes) {
  Callbacks callbacks;
  callbacks.should_stop = [] { return stop_request() != 0; };
  callbacks.on_warning = [&](const std::string& text) {
    console.say("rasterproc: warning: " + text);
  };
  callbacks.on_plan = [&, cache_bytes](const Plan& plan) {
    // A block that is larger than the cache would be decoded again for each read. The bill has room
    // for it.
    set_gdal_cache_bytes(std::max(cache_bytes, plan.bill.codecs));
    if (command.quiet) return;
    if (is_per_file(command, plan))
      return console.say(fmt::format("{} files to write on {} ({})", plan.outputs.size(),
                                     plan.device.name, to_string(plan.device.type)));
    console.say(fmt::format("{} x {} cells in {} tile{} on {} ({})", plan.window.width,
                            plan.window.height, plan.tiles, plan.tiles == 1 ? "" : "s",
                            plan.device.name, to_string(plan.device.type)));
  };
  callbacks.on_progress = [&](const Progress& progress) {
    watchdog.note(progress);
    if (!command.quiet && !command.writes_events) console.show(progress);
  };
  return command.writes_events ? with_events(callbacks) : callbacks;
}

/// On a CPU, a kernel of the user's runs in this process, and may read or write anywhere.
void name_kernels_in_a_crash(const Job& job) {
  std::vector<std::string> suspects;
  for (const Chain& chain : job.chains) {
    for (const Step& step : chain.steps) {
      const std::string& name = step.kernel.info().name;
      if (name.ends_with(".cl") || path_of(name).has_parent_path()) suspects.push_back(name);
    }
  }
  if (suspects.empty()) return;
  say_in_a_crash(fmt::format(
      "rasterproc: crashed, most likely because {} reads or writes past its halo or past an array; "
      "{}\n",
      fmt::join(suspects, " or "),
      job.check ? "--check cannot guard a buffer or an array" : "run it with --check"));
}

void run_job(const Command& command) {
  Job job = command.job.value();
  if (!command.report_path.empty()) check_report_path(command.report_path, job);
  heed_stop_requests();
  name_kernels_in_a_crash(job);
  limit_cpu_device_threads(job.resources.threads);
  enlarge_thread_stacks();
  Engine engine(command.device);
  const std::uint64_t cache_bytes = take_cache_bytes(job.resources);
  set_gdal_cache_bytes(cache_bytes);

  Console console;
  Watchdog watchdog(job, console);
  const Callbacks callbacks = callbacks_for(command, console, watchdog, cache_bytes);
  if (command.action == Command::Action::explain) {
    const Report report = engine.plan(job, callbacks);
    if (!command.report_path.empty()) write_report(command.report_path, report);
    if (command.writes_events) return write_end(report);
    std::cout << explanation(report.plan);
    return;
  }
  const Report report = engine.run(job, callbacks);
  try {
    if (!command.report_path.empty()) write_report(command.report_path, report);
  } catch (const Error& error) {
    callbacks.on_warning(error.what());  // the output is in place, so the job has not failed
  }
  if (command.writes_events) write_end(report);
  if (command.quiet) return;
  std::vector<std::string> paths;
  for (const OutputSize& output : report.plan.outputs) paths.push_back(output.name);
  if (is_per_file(command, report.plan)) paths = {fmt::format("{} files", paths.size())};
  console.say(
      fmt::format("wrote {} in {:.2f} s", fmt::join(paths, ", "), report.outcome->seconds.total));
}

void run_self_test(const Command& command) {
  limit_cpu_device_threads(std::nullopt);
  enlarge_thread_stacks();
  const SelfTest test = self_test(command.device);
  std::cout << (command.json ? to_json(test) : self_test_summary(test)) << std::flush;
  if (!test.passed()) throw Error(ErrorKind::device, "the self-test has failed");
}

/// A file with a mistake in it is left out with a warning, so that it hides no other.
void list_kernels(const Command& command) {
  std::vector<Kernel> kernels = Kernel::built_ins();
  std::set<std::filesystem::path> files;
  if (const std::string& folder = command.kernel_folder; !folder.empty()) {
    if (!std::filesystem::is_directory(path_of(folder)))
      throw Error(ErrorKind::usage, "--kernel-dir: " + folder + " is not a folder");
    files = {std::filesystem::directory_iterator(path_of(folder)), {}};
  }
  for (const std::filesystem::path& file : files) {
    try {
      if (file.extension() == ".cl") kernels.push_back(Kernel::from_file(file));
    } catch (const Error& error) {
      std::cerr << "rasterproc: warning: " << error.what() << "\n";
    }
  }
  std::cout << (command.json ? to_json(kernels) : kernel_list(kernels));
}

void dispatch(const Command& command) {
  switch (command.action) {
    case Command::Action::run:
    case Command::Action::explain:
      run_job(command);
      break;
    case Command::Action::self_test:
      run_self_test(command);
      break;
    case Command::Action::help:
      std::cout << (command.kernel ? kernel_help(command.kernel->info()) : general_help());
      break;
    case Command::Action::version:
      std::cout << "rasterproc " << version() << "\n";
      break;
    case Command::Action::list_kernels:
      list_kernels(command);
      break;
    case Command::Action::list_devices:
      std::cout << (command.json ? to_json(list_devices()) : device_list(list_devices()));
      break;
  }
}

int exit_status(ErrorKind kind) {
  if (kind == ErrorKind::cancelled) return 128 + stop_request();
  return kind == ErrorKind::usage ? 2 : 1;
}

}  // namespace
}  // namespace rasterproc::cli

int main(int count, char** arguments) {
  namespace cli = rasterproc::cli;
  const rasterproc::ScopedSpelling spelling(rasterproc::Spelling::command_line);
  const std::vector<std::string> words = rasterproc::start_program(count, arguments);
  bool writes_events = cli::mentions_events(words);
  const auto failure = [&](const std::string& message, int status = 1) {
    std::cerr << "rasterproc: " << message << "\n";
    if (writes_events) cli::write_failure(message, status);
    return status;
  };
  try {
    const cli::Command command = cli::parse_command(words);
    writes_events = command.writes_events;
    cli::dispatch(command);
    return std::cout.flush() ? 0 : failure("cannot write to standard output");
  } catch (const rasterproc::Error& error) {
    return failure(error.what(), cli::exit_status(error.kind()));
  } catch (const std::bad_alloc&) {
    return failure("the host is out of memory; lower --host-memory");
  } catch (const std::exception& error) {
    return failure(error.what());
  }
}
