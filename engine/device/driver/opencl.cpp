#include "device/driver/opencl.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

struct Status {
  cl_int code;
  std::string_view name;
};

#define RP_NAMED(code) (Status{code, #code})
constexpr std::array statuses{
    RP_NAMED(CL_DEVICE_NOT_FOUND),
    RP_NAMED(CL_DEVICE_NOT_AVAILABLE),
    RP_NAMED(CL_COMPILER_NOT_AVAILABLE),
    RP_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    RP_NAMED(CL_OUT_OF_RESOURCES),
    RP_NAMED(CL_OUT_OF_HOST_MEMORY),
    RP_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    RP_NAMED(CL_MEM_COPY_OVERLAP),
    RP_NAMED(CL_IMAGE_FORMAT_MISMATCH),
    RP_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    RP_NAMED(CL_BUILD_PROGRAM_FAILURE),
    RP_NAMED(CL_MAP_FAILURE),
    RP_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    RP_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    RP_NAMED(CL_COMPILE_PROGRAM_FAILURE),
    RP_NAMED(CL_LINKER_NOT_AVAILABLE),
    RP_NAMED(CL_LINK_PROGRAM_FAILURE),
    RP_NAMED(CL_DEVICE_PARTITION_FAILED),
    RP_NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    RP_NAMED(CL_INVALID_VALUE),
    RP_NAMED(CL_INVALID_DEVICE_TYPE),
    RP_NAMED(CL_INVALID_PLATFORM),
    RP_NAMED(CL_INVALID_DEVICE),
    RP_NAMED(CL_INVALID_CONTEXT),
    RP_NAMED(CL_INVALID_QUEUE_PROPERTIES),
    RP_NAMED(CL_INVALID_COMMAND_QUEUE),
    RP_NAMED(CL_INVALID_HOST_PTR),
    RP_NAMED(CL_INVALID_MEM_OBJECT),
    RP_NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    RP_NAMED(CL_INVALID_IMAGE_SIZE),
    RP_NAMED(CL_INVALID_SAMPLER),
    RP_NAMED(CL_INVALID_BINARY),
    RP_NAMED(CL_INVALID_BUILD_OPTIONS),
    RP_NAMED(CL_INVALID_PROGRAM),
    RP_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    RP_NAMED(CL_INVALID_KERNEL_NAME),
    RP_NAMED(CL_INVALID_KERNEL_DEFINITION),
    RP_NAMED(CL_INVALID_KERNEL),
    RP_NAMED(CL_INVALID_ARG_INDEX),
    RP_NAMED(CL_INVALID_ARG_VALUE),
    RP_NAMED(CL_INVALID_ARG_SIZE),
    RP_NAMED(CL_INVALID_KERNEL_ARGS),
    RP_NAMED(CL_INVALID_WORK_DIMENSION),
    RP_NAMED(CL_INVALID_WORK_GROUP_SIZE),
    RP_NAMED(CL_INVALID_WORK_ITEM_SIZE),
    RP_NAMED(CL_INVALID_GLOBAL_OFFSET),
    RP_NAMED(CL_INVALID_EVENT_WAIT_LIST),
    RP_NAMED(CL_INVALID_EVENT),
    RP_NAMED(CL_INVALID_OPERATION),
    RP_NAMED(CL_INVALID_GL_OBJECT),
    RP_NAMED(CL_INVALID_BUFFER_SIZE),
    RP_NAMED(CL_INVALID_MIP_LEVEL),
    RP_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    RP_NAMED(CL_INVALID_PROPERTY),
    RP_NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
    RP_NAMED(CL_INVALID_COMPILER_OPTIONS),
    RP_NAMED(CL_INVALID_LINKER_OPTIONS),
    RP_NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
    RP_NAMED(CL_PLATFORM_NOT_FOUND_KHR),
};
#undef RP_NAMED

/// The statuses with which drivers say that they have run out of memory. NVIDIA reports too much
/// private memory as the host's shortage.
constexpr std::array exhaustion_statuses{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES,
                                         CL_OUT_OF_HOST_MEMORY, CL_MAP_FAILURE};

/// The statuses that follow a reset, unless CL_OUT_OF_RESOURCES does. The last is NVIDIA's own.
constexpr std::array reset_statuses{CL_DEVICE_NOT_AVAILABLE, CL_INVALID_COMMAND_QUEUE,
                                    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -9999};

/// The status of a shortage of memory, if a driver message names one.
std::optional<cl_int> exhaustion_in(std::string_view message) {
  if (message.empty()) return std::nullopt;
  for (const cl_int status : exhaustion_statuses) {
    const std::string name = status_name(status);
    if (message.find(name.substr(0, name.find(' '))) != std::string_view::npos) return status;
  }
  return std::nullopt;
}

}  // namespace

std::string status_name(cl_int status) {
  const auto found = std::ranges::find(statuses, status, &Status::code);
  return fmt::format(
      "{} ({})", found == statuses.end() ? "an error of the driver's own" : found->name, status);
}

void fail_in_opencl(std::string_view device, std::string_view call, cl_int status,
                    std::string_view message) {
  const std::string text =
      fmt::format("OpenCL failed on {}: {} gave {}{}", device, call, status_name(status),
                  message.empty() ? "" : fmt::format(" ({})", message));
  if (std::ranges::count(reset_statuses, status) > 0) throw DeviceLost(text);
  throw Error(std::ranges::count(exhaustion_statuses, status) > 0 ? ErrorKind::exhausted
                                                                  : ErrorKind::device,
              text);
}

std::pair<cl_ulong, cl_ulong> wait_for(const cl::Event& event, const char* what) {
  // Waiting says only that the command failed. Its status says why.
  if (const cl_int waited = clWaitForEvents(1, &event()); waited != CL_SUCCESS) {
    const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    throw cl::Error(status < 0 ? status : waited, what);
  }
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return {start, std::max(start, event.getProfilingInfo<CL_PROFILING_COMMAND_END>())};
}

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
  const std::uint64_t seen = std::exchange(seen_, messages_.latest_.number);
  if (messages_.latest_shortage_.number > seen) return messages_.latest_shortage_.text;
  return seen_ > seen ? messages_.latest_.text : "";
}

}  // namespace rasterproc
