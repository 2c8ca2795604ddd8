#include "support/faulty_driver.hpp"

#include <cstring>
#include <utility>

#include "device/driver/opencl.hpp"
#include "support/system.hpp"

namespace {

rasterproc::test::FaultyDriver* faults = nullptr;
thread_local cl_int status_of_failed_command = CL_SUCCESS;

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(rasterproc::test::opencl_function(name));
}

cl_int answer(const void* data, std::size_t bytes, void* value, std::size_t* size) {
  if (value != nullptr) std::memcpy(value, data, bytes);
  if (size != nullptr) *size = bytes;
  return CL_SUCCESS;
}

}  // namespace

namespace rasterproc::test {

FaultyDriver::FaultyDriver() { faults = this; }
FaultyDriver::~FaultyDriver() { faults = nullptr; }
void FaultyDriver::notify(const std::string& text) const { callback(text.c_str()); }

}  // namespace rasterproc::test

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): OpenCL's are too long

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  if (faults != nullptr && what == CL_DEVICE_TYPE && std::exchange(faults->poses_as_gpu, false)) {
    const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    return answer(&gpu, sizeof gpu, value, size);
  }
  if (faults != nullptr && what == CL_DEVICE_VERSION && !faults->version.empty()) {
    return answer(faults->version.c_str(), faults->version.size() + 1, value, size);
  }
  if (faults != nullptr && what == CL_DEVICE_MAX_PARAMETER_SIZE && faults->argument_bytes > 0)
    return answer(&faults->argument_bytes, sizeof faults->argument_bytes, value, size);
  return real(clGetDeviceInfo, __func__)(device, what, room, value, size);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                           void* data, cl_int* status) {
  if (faults != nullptr) {
    if ((*status = faults->on_context()) != CL_SUCCESS) return nullptr;
    ++faults->contexts;
    faults->callback = [=](const char* text) { notify(text, nullptr, 0, data); };
  }
  return real(clCreateContext, __func__)(properties, count, devices, notify, data, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  if (faults != nullptr && (*status = faults->on_buffer()) != CL_SUCCESS) return nullptr;
  return real(clCreateBuffer, __func__)(context, flags, bytes, host, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* done) {
  if (const cl_int status = faults != nullptr ? faults->on_launch() : CL_SUCCESS) return status;
  return real(clEnqueueNDRangeKernel, __func__)(queue, kernel, dimensions, offset, global, local,
                                                count, after, done);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = real(clWaitForEvents, __func__)(count, events);
  status_of_failed_command = faults != nullptr ? faults->on_wait() : CL_SUCCESS;
  return status_of_failed_command != CL_SUCCESS ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                : status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t room, void* value, size_t* size) {
  if (const cl_int status = std::exchange(status_of_failed_command, CL_SUCCESS)) {
    return answer(&status, sizeof status, value, size);
  }
  return real(clGetEventInfo, __func__)(event, what, room, value, size);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
