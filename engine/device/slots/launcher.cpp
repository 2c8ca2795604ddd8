#include "device/slots/launcher.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/rect.hpp"

namespace rasterproc {
namespace {

// The launcher whose launches may be under way, on a driver that lets no two queues overlap.
// Neither variable is destroyed, so they outlast a static engine.
std::mutex& launch_mutex = *new std::mutex;
const Launcher* launch_holder = nullptr;

cl::NDRange range(std::int64_t x, std::int64_t y) {
  return {static_cast<std::size_t>(x), static_cast<std::size_t>(y)};
}

void set_number(cl::Kernel& kernel, cl_uint position, PixelType type, double value) {
  if (!is_floating(type) && !holds(type, value)) {
    fail(ErrorKind::usage,
         "the tile's size, {}, does not fit the kernel's {}; give a smaller `--tile`", value,
         to_string(type));
  }
  with_type(type, [&]<typename T>(T) { kernel.setArg(position, static_cast<T>(value)); });
}

}  // namespace

Launcher::Launcher(Context& context, cl::CommandQueue queue, const SlotPlan& plan,
                   const Frame& frame, Allocator& allocator)
    : queue_(std::move(queue)),
      serialises_launches_(context.quirks().serialises_launches),
      schedule_(plan.schedule),
      shapes_(plan.shapes),
      frame_(frame),
      workspace_(plan.maps_planes, schedule_, frame, allocator, queue_) {
  if (schedule_.storage == Storage::image)
    sampler_ = {context.handle(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST};
  for (std::size_t pass = 0; pass < schedule_.passes.size(); ++pass) {
    kernels_.push_back(context.kernel_for(schedule_.passes[pass].program));
    pacers_.emplace_back(context.limits().info, shapes_[pass]);
    if (const auto& setup = schedule_.passes[pass].setup)
      setups_[pass] = context.kernel_for(*setup);
  }
}

Launcher::~Launcher() {
  if (!serialises_launches_) return;
  const std::scoped_lock lock(launch_mutex);
  if (launch_holder == this) launch_holder = nullptr;
}

void Launcher::launch(Slot& slot, JobContext& job) {
  const auto work_in = [&slot](const Rect& area) {
    const std::int64_t present = slot.work.count(area);
    return LaunchPacer::Work{present, area.area() - present};
  };
  slot.launches.clear();
  originals_.clear();
  for (std::size_t pass = 0; pass < kernels_.size(); ++pass) {
    const Pass& about = schedule_.passes[pass];
    for (const std::size_t plane : about.writes) originals_.erase(plane);
    if (const Rect reach = grown(slot.tile, about.margin);
        about.is_only_for_edge && intersection(reach, whole(schedule_.raster)) == reach) {
      if (!about.writes.empty()) originals_[about.writes[0]] = about.reads[0];
      continue;
    }
    if (setups_.contains(pass) && !tables_filled_.contains(pass)) set_up(slot, pass);
    if (about.program.uses_global_id) clear_outputs(slot, about);

    std::vector remaining{launch_area(shapes_[pass], frame_.origin, slot.tile.size())};
    while (!remaining.empty()) {
      retire_launches();
      job.check_stop();
      const Rect area = pacers_[pass].next(remaining, work_in);
      enqueue(slot, pass, area);
      under_way_.push_back({slot.launches.back(), pass, work_in(area)});
    }
  }
}

void Launcher::set_up(Slot& slot, std::size_t pass) {
  const Pass& about = schedule_.passes[pass];
  const bool per_row = std::ranges::any_of(about.tables, [this](std::size_t table) {
    return schedule_.tables[table].shape == Table::Shape::per_row;
  });
  const Rect rows =
      per_row ? launch_area(shapes_[pass], frame_.origin, slot.tile.size()) : Rect{0, 0, 1, 1};
  // Tables are cleared, so that an entry that the setup skips is 0 and not another row's.
  for (const std::size_t number : about.tables) {
    const Table& about_table = schedule_.tables[number];
    if (!about_table.contents.empty() || about_table.of_tile ||
        about_table.shape == Table::Shape::per_cell)
      continue;
    const cl::Buffer table(workspace_.table(number)(), true);
    queue_.enqueueFillBuffer(table, cl_int{0}, 0, table.getInfo<CL_MEM_SIZE>());
  }
  cl::Kernel& kernel = setups_.at(pass);
  set_arguments(kernel, *about.setup, about, slot, rows);
  submit(slot, kernel, range(rows.y, 0), range(rows.height, 1), range(1, 1));
  if (!per_row) tables_filled_.insert(pass);
}

/// Marks the outputs missing, or a cell that a plain kernel skips would keep another tile's value.
void Launcher::clear_outputs(const Slot& slot, const Pass& pass) {
  const cl_float4 missing{{NAN, NAN, NAN, NAN}};
  const std::array<std::size_t, 3> corner{};
  const std::array<std::size_t, 3> size{static_cast<std::size_t>(frame_.size.width),
                                        static_cast<std::size_t>(frame_.size.height), 1};
  for (const std::size_t plane : pass.writes) {
    queue_.enqueueFillImage(cl::Image2D(workspace_.plane(plane, *slot.planes)(), true), missing,
                            corner, size);
  }
}

/// Learns from the launches that have ended. Waits for more of them while those that remain would
/// take so long that a request to stop would not be heeded soon.
void Launcher::retire_launches() {
  for (; !under_way_.empty(); under_way_.pop_front()) {
    double seconds = 0;
    for (const Launch& launch : under_way_)
      seconds += pacers_[launch.pass].predicted_seconds(launch.work);
    const Launch& oldest = under_way_.front();
    LaunchPacer& pacer = pacers_[oldest.pass];
    const bool has_ended = oldest.done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
    if (!has_ended && seconds <= 1.5 * pacer.target_seconds()) return;
    const auto [start_ns, end_ns] = wait_for(oldest.done, "the kernel");
    // Rusticl 22 times every launch at 1 ns. The host's clock can only overestimate.
    const double on_the_host = std::min(oldest.enqueued.seconds(), since_last_end_.seconds());
    pacer.record(oldest.work, end_ns - start_ns > 1 ? static_cast<double>(end_ns - start_ns) * 1e-9
                                                    : on_the_host);
    since_last_end_ = {};
  }
}

void Launcher::enqueue(Slot& slot, std::size_t pass, const Rect& area) {
  const Program& program = schedule_.passes[pass].program;
  const Size group = shapes_[pass].occupancy.work_group;
  set_arguments(kernels_[pass], program, schedule_.passes[pass], slot, area);
  const Size items = shapes_[pass].items_for(area.size());
  submit(slot, kernels_[pass], program.uses_global_id ? range(area.x, area.y) : cl::NullRange,
         range(items.width, items.height), range(group.width, group.height));
}

void Launcher::submit(Slot& slot, const cl::Kernel& kernel, const cl::NDRange& offset,
                      const cl::NDRange& items, const cl::NDRange& group) {
  // Queues run in order, so the last upload stands for all, of which a stack may have thousands.
  const Events after{slot.uploads.back()};
  cl::Event done;
  if (serialises_launches_) {
    const std::scoped_lock lock(launch_mutex);
    // The wait's status is ignored: a failed launch has ended too, and its own job reports it.
    if (launch_holder != nullptr && launch_holder != this)
      clWaitForEvents(1, &launch_holder->last_launch_());
    queue_.enqueueNDRangeKernel(kernel, offset, items, group, &after, &done);
    last_launch_ = done;
    launch_holder = this;
  } else {
    queue_.enqueueNDRangeKernel(kernel, offset, items, group, &after, &done);
  }
  slot.launches.push_back(std::move(done));
  queue_.flush();
}

void Launcher::set_arguments(cl::Kernel& kernel, const Program& program, const Pass& pass,
                             const Slot& slot, const Rect& area) const {
  cl_uint position = 0;
  for (const Argument& argument : program.arguments) {
    switch (argument.kind) {
      case Argument::Kind::read_plane:
        kernel.setArg(position,
                      workspace_.plane(original_of(pass.reads[argument.index]), *slot.planes));
        break;
      case Argument::Kind::write_plane:
        kernel.setArg(position, workspace_.plane(pass.writes[argument.index], *slot.planes));
        break;
      case Argument::Kind::table:
        kernel.setArg(position, table(pass.tables[argument.index], slot));
        break;
      case Argument::Kind::cell_sizes:
        kernel.setArg(position, slot.cell_sizes.buffer());
        break;
      case Argument::Kind::reach_record:
        kernel.setArg(position, slot.reach.value().buffer);
        break;
      case Argument::Kind::placement:
        kernel.setArg(position, placement(pass, slot, area));
        break;
      case Argument::Kind::frame_width:
        set_number(kernel, position, argument.type, static_cast<double>(frame_.size.width));
        break;
      case Argument::Kind::frame_height:
        set_number(kernel, position, argument.type, static_cast<double>(frame_.size.height));
        break;
      case Argument::Kind::frame_cells:
        set_number(kernel, position, argument.type, static_cast<double>(frame_.size.area()));
        break;
      case Argument::Kind::sampler:
        kernel.setArg(position, sampler_);
        break;
      case Argument::Kind::local_memory:
        kernel.setArg(position, cl::Local(argument.index));
        break;
      case Argument::Kind::scratch:
        kernel.setArg(position, workspace_.scratch());
        break;
      case Argument::Kind::number:
        set_number(kernel, position, argument.type, argument.value);
        break;
    }
    ++position;
  }
}

const cl::Memory& Launcher::table(std::size_t number, const Slot& slot) const {
  const auto carried = slot.tables.find(number);
  return carried != slot.tables.end() ? carried->second.buffer : workspace_.table(number);
}

std::size_t Launcher::original_of(std::size_t plane) const {
  const auto found = originals_.find(plane);
  return found != originals_.end() ? found->second : plane;
}

cl_int8 Launcher::placement(const Pass& pass, const Slot& slot, const Rect& area) const {
  const Rect in_raster = moved(area, slot.tile.x - frame_.origin.x, slot.tile.y - frame_.origin.y);
  const Size wanted = intersection(in_raster, grown(slot.tile, pass.margin)).size();
  const Size raster = schedule_.raster;
  const std::array numbers{area.x,       area.y,        in_raster.x,  in_raster.y,
                           wanted.width, wanted.height, raster.width, raster.height};
  cl_int8 packed{};
  std::ranges::transform(numbers, std::begin(packed.s),
                         [](std::int64_t number) { return static_cast<cl_int>(number); });
  return packed;
}

}  // namespace rasterproc
