#include "device/driver/context.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// Whether the device has single-channel float images. OpenCL guarantees only four channels.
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

}  // namespace

Context::Context(FoundDevice device, const std::optional<Location>& cache_folder)
    : device_(std::move(device)),
      quirks_(quirks_of(limits().info)),
      context_(device_.handle, nullptr, DriverMessages::receive, &messages_) {
  Size& largest_image = device_.limits.info.largest_image;
  if (largest_image.area() > 0 && !has_float_images(context_)) largest_image = {};
  if (cache_folder && !quirks_.caches_programs) binaries_.emplace(*cache_folder / "rasterproc");
  if (quirks_.may_cut_loops) device_.limits.most_loop_rounds = probe_loop_limit();
}

// Runs a long loop, and returns the rounds after which the driver ended it, if it did.
std::optional<std::int64_t> Context::probe_loop_limit() {
  constexpr cl_int rounds = 1 << 18;
  cl::Kernel kernel =
      kernel_for({"kernel void count(volatile global int* done, int rounds) {\n"
                  "  for (int i = 1; i <= rounds; ++i) *done = i;\n}",
                  "",
                  "count",
                  {}});
  const cl::Buffer buffer(context_, CL_MEM_READ_WRITE, sizeof rounds);
  kernel.setArg(0, buffer);
  kernel.setArg(1, rounds);
  const cl::CommandQueue queue(context_, device());
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
  cl_int done = 0;
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof done, &done);
  return done < rounds ? std::optional(done) : std::nullopt;
}

cl::Kernel Context::kernel_for(const Program& program) {
  const std::string options = fmt::format("{} {}", quirks_.language, program.options);
  const std::shared_ptr<CachedProgram> entry = cached(program.source, options);
  const std::scoped_lock lock(entry->building);
  if (entry->program() == nullptr) entry->program = build(program.source, options);
  return {entry->program, program.entry.c_str()};
}

std::shared_ptr<Context::CachedProgram> Context::cached(const std::string& source,
                                                        const std::string& options) {
  // Each value of an int parameter makes a program, and an engine may live for weeks.
  constexpr std::size_t most_programs = 128;
  const std::scoped_lock lock(programs_mutex_);
  const auto found = std::ranges::find_if(programs_, [&](const auto& entry) {
    return entry->source == source && entry->options == options;
  });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
  } else {
    programs_.emplace_front(new CachedProgram{source, options});
    if (programs_.size() > most_programs) programs_.pop_back();
  }
  return programs_.front();
}

cl::Program Context::build(const std::string& source, const std::string& options) const {
  if (!binaries_) return compile(source, options);
  const DeviceInfo& info = limits().info;
  // A variable of the environment can switch an extension on, as it does rusticl's fp64.
  const std::string key = join({info.platform, info.name, info.driver,
                                device().getInfo<CL_DEVICE_EXTENSIONS>(), options, source},
                               "\n");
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
