#include "run/earlier_phases.hpp"

#include <deque>
#include <set>

#include "core/location.hpp"
#include "job/input_warnings.hpp"
#include "plan/target.hpp"
#include "resume/fingerprint.hpp"
#include "run/job_sweep.hpp"
#include "run/measure.hpp"
#include "run/temporary_folder.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc {
namespace {

class Phases {
 public:
  Phases(OpenedJob& opened, Device& device, JobContext& context)
      : opened_(opened),
        graph_(opened.graph),
        stores_(opened.stored->stores),
        device_(device),
        context_(context) {
    JobContext silent;
    target_ = choose_target(graph_, opened.job.resources, device.limits().info, silent);
    stores_.clear();
    if (opened.is_between_paths()) name_files();
  }

  void run() {
    const std::vector<const Stage*> to_run = stages_to_run();
    std::int64_t cells = 0;
    for (const Stage* stage : to_run) cells += stage->sweeps * stage->shape.size.area();
    context_.expect_cells(cells, opened_.window.area() * std::ssize(opened_.outputs));

    auto next = to_run.begin();
    for (std::size_t kernel = 0; kernel < graph_.kernels.size(); ++kernel) {
      measure_intervals(opened_, kernel, device_, context_);
      for (; next != to_run.end() && graph_.nodes[(*next)->node].kernel == kernel; ++next) {
        run(**next);
        for (const std::size_t value : (*next)->releases) stores_.erase(value);
      }
    }
    for (std::size_t output = 0; output < opened_.outputs.size(); ++output)
      check_counts_fit(output);
  }

 private:
  /// With `resume`, results get names that only this very job would give them. Files that another
  /// job for the same output has left are removed.
  void name_files() {
    const std::string prefix =
        "rasterproc-" + hash_of(Location(opened_.outputs[0].name).resolved().text()).substr(0, 12) +
        "-";
    // An interval is measured on values that a saved result would let the job skip.
    const auto measures = [](const BoundKernel& kernel) { return !kernel.unmeasured.empty(); };
    if (opened_.job.resume && std::ranges::none_of(graph_.kernels, measures)) {
      std::string identity = device_.limits().info.name + device_.limits().info.driver;
      for (std::size_t i = 0; i < opened_.outputs.size(); ++i)
        identity += job_identity(opened_, i, lay_out(opened_, i, target_.precision));
      for (const Stage& stage : opened_.stages.all)
        identity += fmt::format(" {}x{}", stage.budget.tile.width, stage.budget.tile.height);
      name_ = prefix + hash_of(identity) + "-";
    }
    std::error_code ignored;
    for (const Location file : std::filesystem::directory_iterator(folder_, ignored)) {
      const std::string name = file.filename();
      if (name.starts_with(prefix) && (name_.empty() || !name.starts_with(name_)))
        std::filesystem::remove(file, ignored);
    }
  }

  [[nodiscard]] std::unique_ptr<Store> store_for(std::size_t value) const {
    const Store::Shape& shape = opened_.stages.shape_of(value);
    return name_.empty() ? std::make_unique<Store>(shape, folder_)
                         : std::make_unique<Store>(shape, folder_, name_ + std::to_string(value));
  }

  /// Takes up the results that an earlier run has kept, and leaves out the stages that those
  /// replace.
  std::vector<const Stage*> stages_to_run() {
    std::set<std::size_t> needed(graph_.sources.begin(), graph_.sources.end());
    std::vector<const Stage*> to_run;
    for (std::size_t i = opened_.stages.all.size(); i-- > 0;) {
      const Stage& stage = opened_.stages.all[i];
      bool is_wanted = false;
      for (const std::size_t value : stage.results) {
        std::unique_ptr<Store> store = name_.empty() ? nullptr : store_for(value);
        if (!needed.contains(value)) continue;
        if (store && store->is_sealed()) stores_[value] = std::move(store);
        is_wanted = is_wanted || !stores_.contains(value);
      }
      if (!is_wanted) continue;
      needed.insert(stage.reads.begin(), stage.reads.end());
      to_run.insert(to_run.begin(), &stage);
    }
    return to_run;
  }

  /// Sweeps the operands that no earlier operation has stored.
  std::map<std::size_t, Store> store_operands(const Stage& stage) {
    std::map<std::size_t, Store> stores;
    std::deque<BlockSet> finished;
    std::vector<SweepOutput> ends;
    std::vector<Graph::Output> outputs;
    for (const std::size_t value : stage.operands) {
      if (stores_.contains(value) || stores.contains(value)) continue;
      Store& store =
          stores.try_emplace(value, opened_.stages.shape_of(value, stage), folder_).first->second;
      ends.push_back({&store, &finished.emplace_back(store.blocks())});
      outputs.push_back({.values = {value}});
    }
    if (stores.empty()) return stores;

    OpenedJob part = opened_;
    part.cutline = nullptr;
    part.graph = graph_.with_outputs(std::move(outputs));
    std::int64_t reported = 0;
    const auto report = [&] {
      const std::int64_t cells = std::ranges::min(finished, {}, &BlockSet::cells).cells();
      context_.advance(cells - std::exchange(reported, cells));
    };
    SweepRecord record{opened_.stored->usage};
    sweep_window(ends, part, target_, device_, context_, {&nodata_scan_, report, &record});
    opened_.stored->usage = record.usage;
    report();
    return stores;
  }

  void run(const Stage& stage) {
    const Graph::Node& node = graph_.nodes[stage.node];
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    const std::map<std::size_t, Store> operands = store_operands(stage);
    operations::Setting setting{.grid = opened_.inputs.grid(),
                                .orientation = kernel.ground.orientation,
                                .tiling = {stage.shape.size, stage.budget.tile, kernel.period > 0},
                                .threads = stage.budget.threads,
                                .outputs = std::vector<Store*>(kernel.declared.size()),
                                .numbers = kernel.values,
                                .folder = folder_,
                                .border_allowance = stage.budget.border_allowance};
    setting.grid.size = stage.shape.size;
    for (const std::size_t value : stage.operands)
      setting.inputs.push_back(stores_.contains(value) ? stores_[value].get()
                                                       : &operands.at(value));
    for (const BoundKernel::Table& list : kernel.tables)
      setting.lists[list.name] =
          kernel.texts.contains(list.name) ? list.values : std::vector<double>();
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const std::size_t value = node.outputs[i];
      if (std::ranges::count(stage.results, value) > 0 && !stores_.contains(value))
        setting.outputs[kernel.outputs[i]] = (stores_[value] = store_for(value)).get();
    }

    operations::WholeRaster raster(std::move(setting), context_);
    operations::find_operation(kernel.file->info.name).run(raster);
    if (!name_.empty()) opened_.check_inputs_unchanged();
    for (Store* result : raster.outputs) {
      if (result != nullptr) result->seal();
    }
  }

  /// Clamping to the output's type would merge labels.
  void check_counts_fit(std::size_t output) const {
    const std::optional<PixelType> type = opened_.outputs[output].settings.type;
    if (!type || is_floating(*type)) return;
    for (const std::size_t value : graph_.outputs[output].values) {
      const std::optional<PixelType> own = graph_.values[value].type;
      if (!stores_.contains(value) || !own || is_floating(*own) || fits_float(*own)) continue;
      if (const double largest = stores_.at(value)->largest(); !holds(*type, largest))
        context_.warn(
            "{}: the counts or labels go up to {:.0f}, and {} clamps them; choose a wider `--ot`",
            opened_.outputs[output].name, largest, to_string(*type));
    }
  }

  OpenedJob& opened_;
  const Graph& graph_;
  std::map<std::size_t, std::unique_ptr<Store>>& stores_;
  Device& device_;
  JobContext& context_;
  Target target_;
  Location folder_ = temporary_folder_of(opened_);
  std::string name_;  ///< What the files' names begin with, if they have any.
  UndeclaredNodataScan nodata_scan_{opened_.inputs, context_};
};

}  // namespace

void run_earlier_phases(OpenedJob& opened, Device& device, JobContext& context) {
  if (opened.stored->is_complete) return;
  if (opened.stages.all.empty()) {
    for (std::size_t kernel = 0; kernel < opened.graph.kernels.size(); ++kernel)
      measure_intervals(opened, kernel, device, context);
    return;
  }
  Phases(opened, device, context).run();
  opened.stored->is_complete = true;
}

}  // namespace rasterproc
