#include "events.hpp"

#include <algorithm>
#include <iostream>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

namespace rasterproc::cli {
namespace {

using Json = nlohmann::ordered_json;

void write_event(const Json& event) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::cout << event.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n" << std::flush;
}

}  // namespace

bool mentions_events(const std::vector<std::string>& arguments) {
  const auto is_pair = [](const std::string& a, const std::string& b) {
    return a == "--progress" && b == "json";
  };
  return std::ranges::count(arguments, "--progress=json") > 0 ||
         std::ranges::adjacent_find(arguments, is_pair) != arguments.end();
}

Callbacks with_events(const Callbacks& callbacks) {
  Callbacks both = callbacks;
  both.on_plan = [callbacks](const Plan& plan) {
    callbacks.on_plan(plan);
    write_event(
        {{"event", "plan"}, {"plan", Json::parse(to_json(Report{plan, std::nullopt, {}}))}});
  };
  both.on_warning = [callbacks](const std::string& text) {
    callbacks.on_warning(text);
    write_event({{"event", "warning"}, {"message", text}});
  };
  // A job may have millions of tiles, so there is an event only for each thousandth of it.
  both.on_progress = [callbacks, told = std::make_shared<std::int64_t>(-1)](const Progress& now) {
    callbacks.on_progress(now);
    const std::int64_t thousandths =
        now.done_cells * 1000 / std::max<std::int64_t>(now.total_cells, 1);
    if (std::exchange(*told, thousandths) == thousandths) return;
    write_event(
        {{"event", "progress"}, {"done_cells", now.done_cells}, {"total_cells", now.total_cells}});
  };
  return both;
}

void write_end(const Report& report) {
  write_event({{"event", "end"}, {"status", 0}, {"report", Json::parse(to_json(report))}});
}

void write_failure(const std::string& message, int exit_status) {
  write_event({{"event", "end"}, {"status", exit_status}, {"message", message}});
}

}  // namespace rasterproc::cli
