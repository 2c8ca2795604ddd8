#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "core/stopwatch.hpp"
#include "device/driver/context.hpp"
#include "device/slots/launch_pacer.hpp"
#include "device/slots/slot.hpp"
#include "schedule/slots.hpp"

namespace rasterproc {

/// Runs the passes of a schedule over slots, in launches that are short, and only a few at a time.
class Launcher {
 public:
  /// The plan must outlive the launcher.
  Launcher(Context& context, cl::CommandQueue queue, const SlotPlan& plan, const Frame& frame,
           Allocator& allocator);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  /// The queue must be idle.
  ~Launcher();

  /// Enqueues every pass, after the slot's uploads. Waits only while the device has enough to do.
  void launch(Slot& slot, JobContext& job);

  /// Makes the setup kernels run again, since a table may depend on the raster.
  void forget_tables() { tables_filled_.clear(); }

 private:
  struct Launch {
    cl::Event done;
    std::size_t pass;
    LaunchPacer::Work work;
    Stopwatch enqueued{};
  };

  void set_up(Slot& slot, std::size_t pass);
  void clear_outputs(const Slot& slot, const Pass& pass);
  void retire_launches();
  void enqueue(Slot& slot, std::size_t pass, const Rect& area);
  void submit(Slot& slot, const cl::Kernel& kernel, const cl::NDRange& offset,
              const cl::NDRange& items, const cl::NDRange& group);
  void set_arguments(cl::Kernel& kernel, const Program& program, const Pass& pass, const Slot& slot,
                     const Rect& area) const;
  [[nodiscard]] const cl::Memory& table(std::size_t number, const Slot& slot) const;
  [[nodiscard]] std::size_t original_of(std::size_t plane) const;
  [[nodiscard]] cl_int8 placement(const Pass& pass, const Slot& slot, const Rect& area) const;

  cl::CommandQueue queue_;
  bool serialises_launches_;  ///< See Quirks.
  cl::Event last_launch_;     ///< Set only if it does. Guarded by a mutex that all launchers share.
  const Schedule& schedule_;
  std::span<const PassShape> shapes_;
  Frame frame_;
  Workspace workspace_;
  cl::Sampler sampler_;
  std::vector<cl::Kernel> kernels_;
  std::map<std::size_t, cl::Kernel> setups_;  ///< The setup kernels, by pass.
  std::set<std::size_t> tables_filled_;       ///< Passes whose tables now serve every tile.
  std::vector<LaunchPacer> pacers_;
  std::deque<Launch> under_way_;
  Stopwatch since_last_end_;
  /// For each copy of a plane that the current tile skips, the original that is read instead.
  std::map<std::size_t, std::size_t> originals_;
};

}  // namespace rasterproc
