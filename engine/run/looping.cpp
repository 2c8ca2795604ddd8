// The phase that repeats a step: round after round, each of which replaces the loop's state.

#include <deque>

#include "core/parse.hpp"
#include "os/folders.hpp"
#include "run/phase_runner.hpp"
#include "run/rounds.hpp"

namespace rasterproc {

/// Each state has files that are named by its number of steps. They stay empty unless it is saved,
/// and a later run goes on from the last that is whole.
class PhaseRunner::Looping {
 public:
  Looping(PhaseRunner& runner, const Phase& phase, ProgressShare& progress)
      : runner_(runner), phase_(phase), progress_(progress) {}

  void run() {
    if (done_ == 0) take_up_saved_state();
    bool may_be_one_tile = true;
    std::unique_ptr<Round> round;
    while (done_ < loop_.steps) {
      if (!round || round->steps > loop_.steps - done_)
        round = best_round(runner_.sweeper_, phase_, loop_.steps - done_, may_be_one_tile);
      try {
        go_through(*round);
      } catch (const Error& error) {
        release_inner_values();
        if (error.kind() != ErrorKind::exhausted || !round->graph.is_one_tile) throw;
        may_be_one_tile = false;
        round.reset();
      }
    }
    for (std::size_t i = 0; i < loop_.results.size(); ++i) {
      std::unique_ptr<Destination>& last = runner_.products_.files[loop_.state[i]];
      if (std::ranges::count(phase_.gives, loop_.results[i]) > 0)
        runner_.products_.files[loop_.results[i]] = std::move(last);
      runner_.products_.files.erase(loop_.state[i]);
    }
    remove_state(saved_);
  }

 private:
  using Stores = std::vector<std::unique_ptr<Store>>;

  [[nodiscard]] Location path_of(std::size_t plane, std::int64_t steps) const {
    if (steps == loop_.steps) return runner_.path_of(loop_.results[plane]);
    const Location first = runner_.path_of(loop_.state[plane]);
    return first.empty() ? first : first.with_suffix(fmt::format("-{}", steps));
  }

  // Blocks are saved as they come only in a round that takes so long that it would be a loss.
  Stores open_state(std::int64_t steps) {
    Stores stores;
    for (const std::size_t value : loop_.state) {
      stores.push_back(runner_.store_at(path_of(stores.size(), steps),
                                        runner_.phases_.store_of(value), progress_.context,
                                        [&runner = runner_, since = Stopwatch()] {
                                          return since.seconds() > 30 && runner.is_durable();
                                        }));
    }
    return stores;
  }

  void remove_state(std::int64_t steps) const {
    for (std::size_t plane = 0; steps > 0 && plane < loop_.state.size(); ++plane) {
      if (const Location path = path_of(plane, steps); !path.empty()) ScratchFile::remove(path);
    }
  }

  void adopt(Stores stores, std::int64_t steps) {
    for (std::size_t i = 0; i < stores.size(); ++i)
      runner_.products_.files[loop_.state[i]] = std::move(stores[i]);
    if (done_ != saved_) remove_state(done_);
    done_ = steps;
    progress_.reach(progress_before_ + done_ * phase_.region.area());
  }

  void take_up_saved_state() {
    const Location first = runner_.path_of(loop_.state[0]);
    const std::string prefix = first.filename() + "-";
    std::set<std::int64_t, std::greater<>> found;
    for (const Location& file : os::entries(first.parent_path())) {
      const std::string name = file.filename();
      if (name.starts_with(prefix) && is_number(name.substr(prefix.size())))
        found.insert(parse_integer(name.substr(prefix.size())));
    }
    const auto is_whole = [](const auto& store) { return store->restored().full(); };
    for (const std::int64_t steps : found) {
      if (steps >= loop_.steps) continue;
      if (Stores stores = open_state(steps); std::ranges::all_of(stores, is_whole))
        return adopt(std::move(stores), saved_ = steps);
    }
  }

  void release_inner_values() {
    for (const std::size_t value : phase_.inner) runner_.release(value);
  }

  void go_through(Round& round) {
    release_inner_values();
    ProgressShare uncounted(inner_context_, 0);
    if (!phase_.inner.empty()) runner_.make(round.graph.needs, uncounted);
    Stores next = open_state(done_ + round.steps);
    std::deque<BlockSet> finished;
    std::vector<SweepOutput> outputs;
    for (const auto& store : next)
      outputs.push_back({store.get(), &finished.emplace_back(store->restored())});
    runner_.record_.totals = {};
    runner_.sweeper_.run(round.request, round.plan, outputs, progress_.context, runner_.record_,
                         [&] {
                           progress_.reach(progress_before_ + done_ * phase_.region.area() +
                                           round.steps * finished.back().cells());
                         });
    release_inner_values();
    adopt(std::move(next), done_ + round.steps);
    if (done_ < loop_.steps) save_now_and_then();
  }

  // Saving takes at most a tenth of the time.
  void save_now_and_then() {
    if (!runner_.is_durable() || since_saving_.seconds() < 10 * seconds_to_save_) return;
    since_saving_ = {};
    runner_.save_stores({});
    remove_state(std::exchange(saved_, done_));
    seconds_to_save_ = since_saving_.seconds();
  }

  PhaseRunner& runner_;
  const Phase& phase_;
  ProgressShare& progress_;
  const Graph::Loop& loop_ = runner_.opened_.graph.loops[phase_.loop.value()];
  InnerContext inner_context_{progress_.context};
  std::int64_t progress_before_ = progress_.done();
  std::int64_t& done_ = runner_.steps_done_[phase_.loop.value()];
  std::int64_t saved_ = 0;  ///< The steps of the last state that has been saved.
  Stopwatch since_saving_;
  double seconds_to_save_ = 0;
};

void PhaseRunner::repeat(const Phase& phase, ProgressShare& progress) {
  Looping(*this, phase, progress).run();
}

Plan PhaseRunner::plan_of_round(const Phase& phase) const {
  return best_round(sweeper_, phase, phase.sweeps)->plan.summary();
}

}  // namespace rasterproc
