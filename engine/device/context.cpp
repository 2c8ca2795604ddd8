#include "device/context.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// OpenCL promises only four-channel formats.
bool has_float_images(const cl::Context& context) {
  return std::ranges::all_of(std::array{CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}, [&](int access) {
    std::vector<cl::ImageFormat> formats;
    context.getSupportedImageFormats(static_cast<cl_mem_flags>(access), CL_MEM_OBJECT_IMAGE2D,
                                     &formats);
    return std::ranges::any_of(formats, [](const cl::ImageFormat& format) {
      return format.image_channel_order == CL_R && format.image_channel_data_type == CL_FLOAT;
    });
  });
}

/// The status of a shortage of memory, if a driver's notice names one.
std::optional<cl_int> exhaustion_in(std::string_view notice) {
  for (const cl_int status : exhaustion_statuses) {
    const std::string name = status_name(status);
    if (notice.find(name.substr(0, name.find(' '))) != std::string_view::npos) return status;
  }
  return std::nullopt;
}

}  // namespace

Context::Context(FoundDevice device, const std::optional<std::filesystem::path>& cache_folder)
    : device_(std::move(device)),
      quirks_(quirks_of(limits().info)),
      context_(device_.handle, nullptr, receive_notice, this) {
  Size& largest_image = device_.limits.info.largest_image;
  if (largest_image.area() > 0 && !has_float_images(context_)) largest_image = {};
  if (cache_folder && !quirks_.caches_programs) binaries_.emplace(*cache_folder / "rasterproc");
}

void Context::receive_notice(const char* text, const void* /*details*/, std::size_t /*size*/,
                             void* context) {
  auto* self = static_cast<Context*>(context);
  const std::scoped_lock lock(self->notice_mutex_);
  if (!exhaustion_in(self->notice_)) self->notice_ = trimmed(text);
}

std::string Context::take_notice() {
  const std::scoped_lock lock(notice_mutex_);
  return std::exchange(notice_, {});
}

void Context::heed_notice() {
  const std::string notice = take_notice();
  if (notice.empty()) return;
  if (const auto status = exhaustion_in(notice))
    fail_in_opencl(limits().info.name, "a command", *status, notice);
}

cl::Kernel Context::kernel_for(const Program& program) {
  const std::string options = fmt::format("{} {}", quirks_.language, program.options);
  const std::scoped_lock lock(mutex_);
  auto found = programs_.find({program.source, options});
  if (found == programs_.end()) {
    found =
        programs_.emplace(std::pair(program.source, options), build(program.source, options)).first;
  }
  return {found->second, program.entry.c_str()};
}

cl::Program Context::build(const std::string& source, const std::string& options) const {
  if (!binaries_) return compile(source, options);
  const DeviceInfo& info = limits().info;
  const std::string key = join({info.platform, info.name, info.driver, options, source}, "\n");
  if (const auto binary = binaries_->load(key)) {
    try {
      cl::Program program(context_, {device()}, {*binary});
      program.build(device(), options.c_str());
      return program;
    } catch (const cl::Error&) {
      // The driver has changed without saying so. Compiling replaces the binary.
    }
  }
  cl::Program program = compile(source, options);
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (!binaries.empty() && !binaries[0].empty()) binaries_->store(key, binaries[0]);
  return program;
}

cl::Program Context::compile(const std::string& source, const std::string& options) const {
  cl::Program program(context_, source);
  try {
    program.build(device(), options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
    fail(ErrorKind::kernel, "{}", trimmed(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device())));
  }
  return program;
}

}  // namespace rasterproc
