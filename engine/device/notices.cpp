#include "device/notices.hpp"

#include <optional>

#include "core/text.hpp"

namespace rasterproc {
namespace {

/// The status of a shortage of memory, if a driver's notice names one.
std::optional<cl_int> exhaustion_in(std::string_view notice) {
  if (notice.empty()) return std::nullopt;
  for (const cl_int status : exhaustion_statuses) {
    const std::string name = status_name(status);
    if (notice.find(name.substr(0, name.find(' '))) != std::string_view::npos) return status;
  }
  return std::nullopt;
}

}  // namespace

void Notices::receive(const char* text, const void* /*details*/, std::size_t /*size*/, void* self) {
  Notices& notices = *static_cast<Notices*>(self);
  const std::scoped_lock lock(notices.mutex_);
  notices.latest_ = {notices.latest_.number + 1, std::string(trimmed(text))};
  if (exhaustion_in(text)) notices.latest_shortage_ = notices.latest_;
}

void Caller::operator()(const std::function<void()>& action) {
  try {
    action();
  } catch (const cl::Error& error) {
    fail_in_opencl(device_, error.what(), error.err(), take_notice());
  }
  const std::string notice = take_notice();
  if (const auto status = exhaustion_in(notice))
    fail_in_opencl(device_, "a command", *status, notice);
}

std::string Caller::take_notice() {
  const std::scoped_lock lock(notices_.mutex_);
  const std::uint64_t heard = std::exchange(heard_, notices_.latest_.number);
  if (notices_.latest_shortage_.number > heard) return notices_.latest_shortage_.text;
  return heard_ > heard ? notices_.latest_.text : "";
}

}  // namespace rasterproc
