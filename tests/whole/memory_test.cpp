// The memory that operations on the whole raster really take, beside what they are billed.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "budget/operation_budget.hpp"
#include "core/bytes.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "support/dice.hpp"
#include "support/jobs.hpp"
#include "support/machines.hpp"

namespace rasterproc::test {
namespace {

class OperationMemory : public JobTest {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer's own memory would count";
#endif
    write_raster("small.tif", {terrain({40, 40}, 0.001)});
  }

  /// How much more resident memory the command takes for "large.tif" than for "small.tif".
  std::uint64_t growth_of(const std::string& arguments) {
    std::int64_t kilobytes = 0;
    // The first run compiles.
    for (const char* input : {"small.tif", "small.tif", "large.tif"}) {
      EXPECT_EQ(shell(fmt::format(
                    "rasterproc {} {} --device cpu --overwrite --report report.json & "
                    "while grep -h -e VmHWM -e VmRSS /proc/$!/status; do sleep 0.002; done |"
                    "tr -dc '0-9\\n' | sort -n | tail -n 1; wait $!",
                    arguments, input)),
                0)
          << err;
      kilobytes =
          input[0] == 's' ? -parse_integer(trimmed(out)) : kilobytes + parse_integer(trimmed(out));
    }
    return static_cast<std::uint64_t>(std::max<std::int64_t>(kilobytes, 0)) * kib;
  }
};

TEST_F(OperationMemory, SeveralLargeResultsAreReadBackWithinTheCeiling) {
  write_raster("large.tif", {terrain({2400, 2400}, 0.0001)}, {.creation = {"TILED=YES"}});
  // Each of the six bands that these store would take 22 MiB or more in memory.
  const std::string both = "--kernel hand --to hand.tif --kernel twi --to twi.tif";
  constexpr std::uint64_t allocators_slack = 12 * mib;  // see docs/reference/limits.md
  EXPECT_LT(growth_of(both + " --host-memory 48M"), 48 * mib + allocators_slack);
  ASSERT_EQ(shell("rasterproc --kernel hand large.tif unlimited.tif"), 0) << err;
  EXPECT_EQ(stored_bytes("hand.tif"), stored_bytes("unlimited.tif"));
}

TEST_F(OperationMemory, EachTakesNoMoreThanItsBill) {
  // Noise makes the most pits and regions, and one tile keeps all else small beside it.
  Dice dice(3);
  write_raster(
      "large.tif",
      {{{1100, 1100}, [&](auto, auto) { return static_cast<double>(dice.between(0, 30)); }}});
  for (const char* steps :
       {"hand --conditioning fill", "breach_depressions --radius 9",
        "flow_direction --kernel basins", "regions", "sieve --min-size 9", "distance --targets 7",
        "upslope_area --conditioning fill", "cost_distance --sources 500020,4999980 --outputs back",
        "viewshed --observers 500020,4999980 --outputs needed"}) {
    const std::uint64_t taken =
        growth_of(fmt::format("--kernel {} --to out.tif --tile 1100x1100", steps));
    std::uint64_t billed = 0;
    const nlohmann::json plan = nlohmann::json::parse(read_text("report.json"));
    for (const nlohmann::json& phase : plan["phases"])
      billed = std::max(billed, phase["host_bytes"].get<std::uint64_t>() +
                                    phase["device_bytes"].get<std::uint64_t>());
    EXPECT_LT(taken, billed + plan["bill"]["host_total"].get<std::uint64_t>()) << steps;
    EXPECT_GT(taken, billed / 8) << steps;
  }
}

TEST(OperationBudgets, KeepWithinBothCeilingsWhateverTheRaster) {
  Dice dice(1);
  for (int round = 0; round < 2000; ++round) {
    const auto ceiling = static_cast<std::uint64_t>(dice.spread(1e8, 1e11));
    const auto of_device = static_cast<std::uint64_t>(dice.spread(2e8, 1e10));
    Limits limits = host_with(dice.one_in(2) ? h100() : small_cpu());
    limits.device_memory_bytes = of_device;
    limits.host_memory_bytes = ceiling;
    limits.available_host_bytes = 2 * ceiling;
    limits.threads = static_cast<int>(dice.between(1, 64));
    const OperationLoad load{.raster = {dice.spread(1, 1e6), dice.spread(1, 1e6)},
                             .border_bytes = 100,
                             .column_bytes = dice.one_in(2) ? 24U : 0U,
                             .plane_bytes = 30,
                             .widest_bytes = 8};
    const OperationBudget budget = plan_operation(limits, load, std::nullopt);
    const auto [width, height] = budget.tile;
    const auto each = load.plane_bytes * static_cast<std::uint64_t>(width * height) +
                      load.column_bytes * static_cast<std::uint64_t>(width * load.raster.height);
    EXPECT_GE(budget.array_bytes, each);
    EXPECT_GE(budget.device_bytes, budget.array_bytes * static_cast<std::uint64_t>(budget.threads));
    EXPECT_LE(budget.device_bytes, of_device);
    EXPECT_LE(budget.border_allowance, ceiling / 4);
    EXPECT_LE(budget.host_bytes, budget.threads > 1 ? ceiling - ceiling / 4 : ceiling);
    EXPECT_TRUE(budget.threads >= 1 && budget.threads <= limits.threads);
  }
}

}  // namespace
}  // namespace rasterproc::test
