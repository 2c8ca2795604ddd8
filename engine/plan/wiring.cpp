#include "plan/wiring.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/date.hpp"
#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/text.hpp"
#include "kernel/arguments.hpp"
#include "kernel/bound_kernel.hpp"

namespace rasterproc {
namespace {

using Wire = Wiring::Wire;
using Wires = std::vector<Wire>;

[[noreturn]] void refuse_count(const Step& step, std::size_t given) {
  fail(ErrorKind::usage,
       "{} takes {} ({}), not {}; give a raster for each, or one raster and `--band` with a band "
       "for each",
       file_of(step.kernel)->title(), counted(input_planes(step), "input"),
       join(names_of(step.kernel.info().inputs)), given);
}

/// Until make_readings(), the index of a wire that is not from a step is that of a list of inputs.
class Wirer {
 public:
  Wirer(const Job& job, std::function<bool(const std::string&)> is_features)
      : job_(job), is_features_(std::move(is_features)), inputs_(job.inputs) {
    for (std::size_t i = 0; i < job.inputs.size(); ++i) {
      lists_.push_back({i});
      declare(job.inputs[i].known_as, {{false, i}});
    }
  }

  Wiring run() {
    for (const Chain& chain : job_.chains) add_chain(chain);
    check_all_are_used();
    make_readings();
    return std::move(wiring_);
  }

 private:
  void declare(const std::string& name, const Wires& wires) {
    if (name.empty()) return;
    if (!is_name(name) || is_reserved_in_expressions(name)) {
      fail(ErrorKind::usage,
           "'{}' cannot be a name: that is a word of letters, digits and _, and no single capital, "
           "constant or function",
           name);
    }
    if (!names_.emplace(name, wires).second)
      fail(ErrorKind::usage, "the name '{}' is given twice", name);
  }

  void add_chain(const Chain& chain) {
    constexpr std::size_t letters = 26;
    const std::size_t first = wiring_.steps.size();
    Wires passed_on;
    std::vector<Step> steps = chain.steps;
    if (steps.empty())
      steps.push_back({kernel_of(copying_kernel(std::min(job_.inputs.size(), letters)))});
    for (Step& step : steps) {
      if (wiring_.steps.size() > first && file_of(wiring_.steps.back().step.kernel)->ends_chain())
        fail(ErrorKind::usage,
             "{} ends a chain, so no step can follow it; give its output with `--to`",
             wiring_.steps.back().step.kernel.info().name);
      chain_of_step_.push_back(wiring_.last_steps.size());
      const KernelFile& file = *file_of(step.kernel);
      if (file.ends_chain() &&
          (!step.known_as.empty() || !step.outputs.empty() || step.edge || step.repeat))
        fail(ErrorKind::usage,
             "{} ends a chain; `--as`, `--outputs`, `--edge` and `--repeat` are for the steps "
             "before it",
             file.info.name);
      if (file.ends_chain() && !file.traces_stores()) {
        add_ending(step, passed_on);
        continue;
      }
      prefer_own_names(step);
      const auto [parameters, of_parameters] = rasters_named_by(step);
      Wires inputs = inputs_of(step, passed_on, of_parameters);
      inputs.insert(inputs.end(), of_parameters.begin(), of_parameters.end());
      const std::size_t planes = output_planes(step).size();
      passed_on.clear();
      while (passed_on.size() < planes)
        passed_on.push_back({true, wiring_.steps.size(), passed_on.size()});
      wiring_.steps.push_back({step, std::move(inputs), planes, {}, parameters});
      if (!step.known_as.empty()) declare(step.known_as, std::exchange(passed_on, {}));
    }
    wiring_.last_steps.push_back(wiring_.steps.size() - 1);
  }

  /// An input or a step that is called "latitude" is meant, and not the cell's own.
  void prefer_own_names(Step& step) const {
    const KernelFile& file = *file_of(step.kernel);
    std::set<std::string> own =
        file.calculation ? file.calculation->places : std::set<std::string>();
    std::erase_if(own, [this](const std::string& name) { return !names_.contains(name); });
    if (!own.empty())
      step.kernel = kernel_of(parse_expression(file.info.about, {.own_names = own}));
  }

  /// The raster that a parameter names, if it names one.
  std::optional<Wire> wire_for(const Parameter& parameter, const Step& step) {
    const bool may_be_features = parameter.type == ParameterType::zones;
    const auto given = step.parameters.find(parameter.name);
    if (given == step.parameters.end() ||
        (!may_be_features && parameter.type != ParameterType::raster))
      return std::nullopt;
    const std::string text = text_of(given->second);
    const auto named = names_.find(text.substr(0, text.find('.')));
    // "roofs.shp" is a file, even beside a step that is called "roofs".
    const bool is_name =
        named != names_.end() &&
        (named->first == text ||
         (named->second[0].is_from_step &&
          std::ranges::count(wiring_.steps[named->second[0].index].step.kernel.info().outputs,
                             text.substr(named->first.size() + 1), &KernelOutput::name) > 0));
    if (is_name) return find(text).value().front();
    // An operation takes a field's values as those of a raster.
    const bool is_burnt =
        (step.kernel.info().is_operation || file_of(step.kernel)->traces_stores()) &&
        lower_case(text).find("|field=") != std::string::npos;
    if (may_be_features && !is_burnt && is_features_ && is_features_(text)) return std::nullopt;
    inputs_.push_back(
        {.from = text,
         .resampling = may_be_features ? std::optional(Resampling::nearest) : std::nullopt});
    lists_.push_back({inputs_.size() - 1});
    return Wire{false, lists_.size() - 1};
  }

  /// The step's parameters that name rasters, and those rasters.
  std::pair<std::vector<std::string>, Wires> rasters_named_by(const Step& step) {
    std::pair<std::vector<std::string>, Wires> found;
    for (const Parameter& parameter : step.kernel.info().parameters) {
      const std::optional<Wire> wire = wire_for(parameter, step);
      if (!wire) continue;
      found.first.push_back(parameter.name);
      found.second.push_back(*wire);
    }
    return found;
  }

  [[nodiscard]] std::string name_of(const Wire& wire) const {
    for (const auto& [name, wires] : names_) {
      if (wires == Wires{wire}) return name;
    }
    return wire.is_from_step ? "" : std::string(1, static_cast<char>('A' + wire.index % 26));
  }

  /// A step that ends a chain takes any number of values: all that it is offered.
  void add_ending(const Step& step, const Wires& passed_on) {
    if (!passed_on.empty() && !step.from.empty()) refuse_unused_result();
    const auto [parameters, of_parameters] = rasters_named_by(step);
    Wiring::WiredStep wired{step, step.from.empty() ? passed_on : listed(step.from)};
    for (std::size_t i = 0; passed_on.empty() && step.from.empty() && i < job_.inputs.size(); ++i) {
      if (job_.inputs.size() == 1 || std::ranges::count(of_parameters, Wire{false, i}) == 0)
        wired.inputs.push_back({false, i});
    }
    if (passed_on.empty() && step.from.empty() && are_scenes())
      wired.inputs = {{false, list_of_layers()}};
    if (wired.inputs.empty()) refuse_count(step, 0);
    wired.result_planes = wired.inputs.size();
    for (const Wire& wire : wired.inputs) wired.names.push_back(name_of(wire));
    wired.inputs.insert(wired.inputs.end(), of_parameters.begin(), of_parameters.end());
    wired.parameters = parameters;
    wiring_.steps.push_back(std::move(wired));
  }

  [[noreturn]] void refuse_unused_result() const {
    fail(ErrorKind::usage, "nothing uses the result of {}; name it with `--as`, and use that name",
         file_of(wiring_.steps.back().step.kernel)->title());
  }

  Wires inputs_of(const Step& step, const Wires& passed_on, const Wires& of_parameters) {
    const KernelFile& file = *file_of(step.kernel);
    std::vector<std::optional<Wire>> inputs(input_planes(step));
    Wires offered = passed_on;
    if (!step.from.empty()) offered = listed(step.from);
    if (file.calculation) {
      take_names(file, inputs);
    } else if (step.from.empty() && inputs.size() == file.info.inputs.size()) {
      take_namesakes(file.info, !passed_on.empty(), inputs);
    }
    const auto wanted =
        static_cast<std::size_t>(std::count(inputs.begin(), inputs.end(), std::nullopt));
    if (!passed_on.empty() && (wanted == 0 || !step.from.empty())) refuse_unused_result();
    if (step.from.empty()) {
      offer_job_inputs(file, inputs, offered);
      for (const Wire& wire : of_parameters) {
        if (offered.size() > wanted && !wire.is_from_step) std::erase(offered, wire);
      }
    } else if (offered.size() != wanted) {
      fail(ErrorKind::usage, "`--from` gives {} {}, and it takes {}", file.title(),
           counted(offered.size(), "input"), wanted);
    }
    if (offered.size() < wanted) refuse_count(step, inputs.size() - wanted + offered.size());
    Wires result;
    auto next = offered.begin();
    for (const std::optional<Wire>& input : inputs) result.push_back(input ? *input : *next++);
    return result;
  }

  void take_names(const KernelFile& file, std::vector<std::optional<Wire>>& inputs) {
    std::size_t place = file.calculation->letters;
    for (const auto& [name, offset] : file.calculation->names) {
      const std::optional<Wires> found = find(name);
      if (!found) refuse_expression(file.info.about, offset, unknown(name));
      inputs[place++] = found->front();
    }
  }

  /// A kernel's input takes what has its name, unless that would leave the step before unused.
  void take_namesakes(const KernelInfo& kernel, bool follows_a_step,
                      std::vector<std::optional<Wire>>& inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (const std::optional<Wires> found = find(kernel.inputs[i].name))
        inputs[i] = found->front();
    }
    if (follows_a_step && std::count(inputs.begin(), inputs.end(), std::nullopt) == 0)
      inputs[0].reset();
  }

  /// An expression's letters count all the job's inputs; a kernel, those it has not taken by name.
  void offer_job_inputs(const KernelFile& file, const std::vector<std::optional<Wire>>& taken,
                        Wires& offered) {
    const bool takes_all =
        offered.empty() && taken.size() == 1 && !taken[0] && (file.takes_stack() || are_scenes());
    if (takes_all && job_.inputs.size() > 1) return offered.push_back({false, list_of_layers()});
    for (std::size_t i = 0; i < job_.inputs.size(); ++i) {
      const auto is_it = [i](const std::optional<Wire>& wire) {
        return wire && !wire->is_from_step && wire->index == i;
      };
      if (file.calculation || std::ranges::none_of(taken, is_it)) offered.push_back({false, i});
    }
  }

  /// Whether the inputs are the scenes to be grouped, as when a shell has spelt out their pattern.
  [[nodiscard]] bool are_scenes() const {
    const auto is_scene = [](const Input& input) {
      const auto* array = std::get_if<Array>(&input.from);
      const std::string name = Location(input.name()).filename();
      return input.known_as.empty() &&
             (array != nullptr ? !array->date.empty()
                               : date_in_name(name) && name.find('*') == std::string::npos);
    };
    return job_.group && job_.inputs.size() > 1 && std::ranges::all_of(job_.inputs, is_scene);
  }

  /// The job's inputs as the layers of one stack. If some have no name, the others are for other
  /// steps.
  std::size_t list_of_layers() {
    const auto has_name = [](const Input& input) { return !input.known_as.empty(); };
    const bool all_have_names = std::ranges::all_of(job_.inputs, has_name);
    std::vector<std::size_t> list;
    for (std::size_t i = 0; i < job_.inputs.size(); ++i) {
      if (all_have_names || !has_name(job_.inputs[i])) list.push_back(i);
    }
    const auto place = static_cast<std::size_t>(std::ranges::find(lists_, list) - lists_.begin());
    if (place == lists_.size()) lists_.push_back(list);
    return place;
  }

  Wires listed(const std::vector<std::string>& names) {
    Wires wires;
    for (const std::string& name : names) {
      const std::optional<Wires> found = find(name);
      if (!found) fail(ErrorKind::usage, "`--from`: {}", unknown(name));
      wires.insert(wires.end(), found->begin(), found->end());
    }
    return wires;
  }

  [[nodiscard]] std::string unknown(const std::string& name) const {
    std::vector<std::string> known;
    for (const auto& each : names_) known.push_back(each.first);
    return fmt::format(
        "unknown name '{}'; {}", name,
        known.empty() ? "the inputs are A, B and so on, until NAME=INPUT names one or `--as` a step"
                      : suggestion(name.substr(0, name.find('.')), known));
  }

  /// What "NAME" or "NAME.OUTPUT" stands for.
  std::optional<Wires> find(const std::string& text) {
    const std::size_t dot = text.find('.');
    const auto found = names_.find(text.substr(0, dot));
    if (found == names_.end()) return std::nullopt;
    if (dot == std::string::npos) return found->second;
    const Wire& wire = found->second.front();
    if (!wire.is_from_step)
      fail(ErrorKind::usage, "'{}' is an input, so there is no '{}'; choose a band with `--band`",
           found->first, text);
    return output_of(wire.index, text.substr(dot + 1));
  }

  /// The planes of one output of a step, which is made to compute it if it does not yet.
  Wires output_of(std::size_t index, const std::string& name) {
    Step& step = wiring_.steps[index].step;
    const std::vector<KernelOutput>& outputs = step.kernel.info().outputs;
    if (step.outputs.empty()) {
      const std::vector<std::size_t> usual = output_planes(step);
      for (const std::size_t output : std::set(usual.begin(), usual.end()))
        step.outputs.push_back(outputs[output].name);
    }
    if (std::ranges::count(step.outputs, name) == 0) step.outputs.push_back(name);
    const std::vector<std::size_t> planes = output_planes(step);
    Wires wires;
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
      if (outputs[planes[plane]].name == name) wires.push_back({true, index, plane});
    }
    return wires;
  }

  void check_all_are_used() const {
    std::set<std::size_t> inputs;
    std::set<std::size_t> steps(wiring_.last_steps.begin(), wiring_.last_steps.end());
    const Step* widest = &wiring_.steps[0].step;
    for (const Wiring::WiredStep& step : wiring_.steps) {
      const std::size_t before = inputs.size();
      for (const auto& [is_from_step, index, plane] : step.inputs) {
        if (is_from_step) steps.insert(index);
        if (!is_from_step) inputs.insert(lists_[index].begin(), lists_[index].end());
      }
      if (inputs.size() > before) widest = &step.step;
    }
    for (const auto& [name, wires] : names_) {
      const Wire& wire = wires.front();
      if (!(wire.is_from_step ? steps : inputs).contains(wire.index))
        fail(ErrorKind::usage, "nothing uses '{}'; use it in `--calc` or `--from`, or leave it out",
             name);
    }
    inputs.erase(inputs.lower_bound(job_.inputs.size()), inputs.end());
    if (inputs.size() < job_.inputs.size())
      refuse_count(*widest, input_planes(*widest) + job_.inputs.size() - inputs.size());
  }

  /// The chains that hold a kernel for stacks, or lend a named step to a chain that does.
  [[nodiscard]] std::set<std::size_t> chains_with_stacks() const {
    std::set<std::size_t> chains;
    for (std::size_t step = 0; step < wiring_.steps.size(); ++step) {
      if (file_of(wiring_.steps[step].step.kernel)->takes_stack())
        chains.insert(chain_of_step_[step]);
    }
    for (std::size_t step = wiring_.steps.size(); step-- > 0;) {
      for (const Wire& wire : wiring_.steps[step].inputs) {
        if (wire.is_from_step && chains.contains(chain_of_step_[step]))
          chains.insert(chain_of_step_[wire.index]);
      }
    }
    return chains;
  }

  void make_readings() {
    const std::set<std::size_t> stacked = chains_with_stacks();
    std::map<std::pair<std::vector<std::size_t>, bool>, std::vector<Wire*>> readers;
    for (std::size_t step = 0; step < wiring_.steps.size(); ++step) {
      for (Wire& wire : wiring_.steps[step].inputs) {
        if (wire.is_from_step) continue;
        const std::vector<std::size_t>& list = lists_[wire.index];
        readers[{list, stacked.contains(chain_of_step_[step]) && list[0] < job_.inputs.size()}]
            .push_back(&wire);
      }
    }
    for (const auto& [key, wires] : readers) {
      for (Wire* wire : wires) wire->index = wiring_.readings.size();
      Wiring::Reading& reading = wiring_.readings.emplace_back(
          Wiring::Reading{{}, key.second, key.first[0] >= job_.inputs.size()});
      for (const std::size_t input : key.first) reading.inputs.push_back(inputs_[input]);
    }
  }

  const Job& job_;
  std::function<bool(const std::string&)> is_features_;
  std::vector<Input> inputs_;  ///< The job's, and then the rasters that parameters name.
  Wiring wiring_;
  std::map<std::string, Wires> names_;
  std::vector<std::vector<std::size_t>> lists_;  ///< Each input alone, and then any stack of them.
  std::vector<std::size_t> chain_of_step_;
};

}  // namespace

Wiring wire(const Job& job, const std::function<bool(const std::string&)>& is_features) {
  if (job.inputs.empty()) fail(ErrorKind::usage, "the job has no input");
  if (job.chains.empty()) fail(ErrorKind::usage, "the job has nothing to compute");
  return Wirer(job, is_features).run();
}

}  // namespace rasterproc
