#include "device/driver/driver_messages.hpp"

#include <optional>

#include "core/text.hpp"

namespace rasterproc {
namespace {

/// The status of a shortage of memory, if a driver's notice names one.
std::optional<cl_int> exhaustion_in(std::string_view message) {
  if (message.empty()) return std::nullopt;
  for (const cl_int status : exhaustion_statuses) {
    const std::string name = status_name(status);
    if (message.find(name.substr(0, name.find(' '))) != std::string_view::npos) return status;
  }
  return std::nullopt;
}

}  // namespace

void DriverMessages::receive(const char* text, const void* /*details*/, std::size_t /*size*/,
                             void* self) {
  DriverMessages& messages = *static_cast<DriverMessages*>(self);
  const std::scoped_lock lock(messages.mutex_);
  messages.latest_ = {messages.latest_.number + 1, std::string(trimmed(text))};
  if (exhaustion_in(text)) messages.latest_shortage_ = messages.latest_;
}

void ErrorTranslator::operator()(const std::function<void()>& action) {
  try {
    action();
  } catch (const cl::Error& error) {
    fail_in_opencl(device_, error.what(), error.err(), take_message());
  }
  const std::string message = take_message();
  if (const auto status = exhaustion_in(message))
    fail_in_opencl(device_, "a command", *status, message);
}

std::string ErrorTranslator::take_message() {
  const std::scoped_lock lock(messages_.mutex_);
  const std::uint64_t heard = std::exchange(heard_, messages_.latest_.number);
  if (messages_.latest_shortage_.number > heard) return messages_.latest_shortage_.text;
  return heard_ > heard ? messages_.latest_.text : "";
}

}  // namespace rasterproc
