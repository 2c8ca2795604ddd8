#pragma once

#include <set>

#include "run/run_context.hpp"
#include "run/sweeper.hpp"
#include "run/work_folder.hpp"

namespace rasterproc {

/// The one driver of a job's phases on a device. It runs the earlier phases, and holds what they
/// make for the sweeps of the last, which its caller asks for in any number of parts.
class PhaseRunner {
 public:
  /// Compiles and bills the earlier phases, and throws if one cannot run.
  ///
  /// With a `work` folder, the phases take up what an earlier run has left there, and leave their
  /// own work for a later one. The arguments must outlive the runner.
  PhaseRunner(const OpenedJob& opened, Device& device, JobContext& context,
              WorkFolder* work = nullptr);

  [[nodiscard]] const Sweeper& sweeper() const { return sweeper_; }

  /// Adds the earlier phases and their bills to the plan of the last.
  [[nodiscard]] Plan with_phases(Plan last) const;

  /// Throws if the temporary data cannot be held, and otherwise readies the work folder.
  void begin(JobContext& context);

  /// Runs whichever phases the outputs still need. `progress` is for Phases::earlier_cells(). After
  /// a failure, it may be called again.
  void run(ProgressShare& progress);
  /// The same for some of the values that they need.
  void make(const std::vector<std::size_t>& wanted, ProgressShare& progress);
  /// The same for the phases that give statistics.
  void measure(ProgressShare& progress);
  /// Takes the job's next measurement, of its window.
  Measurement measure_part(ProgressShare& progress);
  [[nodiscard]] const MeasuredNumbers& numbers() const { return products_.numbers; }

  /// Calls `work`. If it fails and the work folder is to be kept, saves there what is only in
  /// memory.
  void saving_on_failure(const RunContext& context, const std::function<void()>& work);

  /// The device's share of the outcome, for the phases that have run.
  [[nodiscard]] Outcome outcome() const;

 private:
  using Values = std::vector<std::size_t>;
  class Looping;

  [[nodiscard]] OperationBudget budget_of(const Phase& phase, const Limits& limits) const;
  [[nodiscard]] PhasePlan bill_of(const Phase& phase) const;
  /// The phases that must run for those values, in order.
  std::vector<const Phase*> pending(const Values& wanted, JobContext& context);
  void operate(const Phase& phase, ProgressShare& progress);
  /// These two are in looping.cpp.
  void repeat(const Phase& phase, ProgressShare& progress);
  [[nodiscard]] Plan plan_of_round(const Phase& phase) const;
  void sweep(const Phase& phase, ProgressShare& progress);
  void copy_on_demand(std::size_t value, const std::vector<Rect>& cells, JobContext& context);
  [[nodiscard]] SweepRequest request_for(const Phase& phase, const Graph& part) const;

  [[nodiscard]] FileLoad load_for(std::size_t value) const;
  [[nodiscard]] Raster raster_of(std::size_t value) const;
  [[nodiscard]] Location path_of(std::size_t value) const;
  const std::string& identity();
  [[nodiscard]] std::unique_ptr<ScratchFile> file_at(const Location& path, Size block);
  std::unique_ptr<Store> store_at(const Location& path, Store::Shape shape, JobContext& context,
                                  std::function<bool()> is_durable);
  Destination& open_store(std::size_t value, Size block, JobContext& context);
  /// Opens the value's destination, with whatever an earlier run has left in it.
  Destination& open(std::size_t value, JobContext& context);
  bool is_made(std::size_t value, JobContext& context);
  void complete(std::size_t value);
  void release(std::size_t value);
  /// Whether stores are to survive a kill, and so be on the disk as well as in memory.
  [[nodiscard]] bool is_durable() const;
  void save_stores(const Values& except);

  const OpenedJob& opened_;
  const Phases& phases_;
  WorkFolder* work_;
  Location scratch_;
  std::string identity_;  ///< Of the job on this device, once a file has needed it.
  Limits limits_;
  Products products_;
  std::set<std::size_t> made_;
  std::map<std::size_t, std::int64_t> steps_done_;  ///< By loop, those that its state has had.
  Sweeper sweeper_;
  std::vector<PhasePlan> bills_;  ///< One for each earlier phase.
  SweepRecord record_;
};

}  // namespace rasterproc
