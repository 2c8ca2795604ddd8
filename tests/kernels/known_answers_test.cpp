// The self-test: that its answers are those of the kernels' definitions, and that a device passes.

#include "api/known_answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "core/rect.hpp"
#include "rasterproc/help.hpp"
#include "support/jobs.hpp"
#include "support/references.hpp"
#include "support/resampling_references.hpp"
#include "support/sky_references.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {
namespace {

Sunlight sunlight_at(const Landscape& landscape, Point cell) {
  const Window3x3 window = window_with_edges(landscape.dem, cell);
  return landscape.sunlight(cell, window.p, window.q, 172);
}

Cells wetness(const Land& land, const Cells& surface) {
  const Cells areas = land.upslope_area(surface);
  return {surface.size, [&](auto x, auto y) {
            const double tangent = std::tan(window_with_edges(surface, {x, y}).slope());
            return std::log(areas.at(x, y) / std::sqrt(land.width * land.height) /
                            std::max(tangent, 0.001));
          }};
}

/// The mean or the highest of the valid cells that one cell of a level stands for.
double of_level(const Cells& dem, int level, Point cell, bool is_peak) {
  const std::int64_t side = 1 << level;
  const Rect cells = intersection(
      whole(dem.size),
      {side * std::clamp<std::int64_t>(cell.x, 0, (dem.size.width - 1) / side),
       side * std::clamp<std::int64_t>(cell.y, 0, (dem.size.height - 1) / side), side, side});
  std::vector<double> values = dem.part(cells).values;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return is_peak ? std::ranges::max(values)
                 : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// What the self-test's own kernel makes of coarser levels.
double from_levels(const Cells& dem, Point cell) {
  if (cell.x < 4 || cell.x + 5 >= dem.size.width || cell.y < 3 || cell.y + 2 >= dem.size.height)
    return missing;
  const double x = (static_cast<double>(cell.x) + 5.5) / 4 - 0.5;
  const double y = (static_cast<double>(cell.y) - 2.5) / 4 - 0.5;
  const auto along_row = [&](double row) {
    const Point left{std::llround(std::floor(x)), std::llround(row)};
    return std::lerp(of_level(dem, 2, left, false), of_level(dem, 2, {left.x + 1, left.y}, false),
                     x - std::floor(x));
  };
  return std::lerp(along_row(std::floor(y)), along_row(std::floor(y) + 1), y - std::floor(y)) +
         of_level(dem, 1, {(cell.x - 4) / 2, (cell.y + 2) / 2}, true);
}

Cells distances_on_the_sphere(const Cells& band) {
  const auto latitude = [](std::int64_t row) {
    return (trial_degrees[3] + (static_cast<double>(row) + 0.5) * trial_degrees[5]) * degree;
  };
  return {band.size, [&](std::int64_t x, std::int64_t y) {
            double nearest = -1;
            for (std::int64_t i = 0; i < band.size.area(); ++i) {
              const Point to{i % band.size.width, i / band.size.width};
              if (!(band.at(to.x, to.y) > 0)) continue;
              nearest = std::max(nearest, std::sin(latitude(y)) * std::sin(latitude(to.y)) +
                                              std::cos(latitude(y)) * std::cos(latitude(to.y)) *
                                                  std::cos(static_cast<double>(to.x - x) *
                                                           trial_degrees[1] * degree));
            }
            return band.at(x, y) > 0 ? 0 : 6'371'000 * std::acos(nearest) + band.at(x, y);
          }};
}

/// The reference for each line of known_answers.txt, in its order.
std::vector<Cells> trial_references() {
  const Cells dem(trial_size, trial_heights());
  const auto [low, high] = range_of(dem);
  std::vector<Cells> stack;
  for (const std::vector<double>& layer : trial_layers(Kernel::find("series").info()))
    stack.emplace_back(trial_size, layer);
  const Landscape landscape{dem, 2, 3, 30, 46};
  const auto at_valid = [&](const std::function<double(Point)>& formula) {
    return Cells(trial_size, [&](auto x, auto y) {
      return std::isnan(dem.at(x, y)) ? missing : formula({x, y});
    });
  };
  const Land land{2, 3};
  const Cells codes(trial_size, trial_layers(Kernel::find("basins").info())[0]);
  const Cells breached = land.breached(dem);
  const Cells needed = land.needed(dem, {31, 20}, 40);
  const auto brought = [&](Resampling method, double size, double turn) {
    return resampled(dem, trial_source(size, turn), trial_size, trial_transform, method);
  };
  return {
      of_windows(dem, [](const Window3x3& n) { return n.slope() / degree; }),
      of_windows(dem, [](const Window3x3& n) { return n.aspect() / degree; }),
      of_windows(dem, [](const Window3x3& n) { return n.shade(100); }),
      of_windows(dem, &Window3x3::profile_curvature), of_windows(dem, &Window3x3::ruggedness),
      of_windows(dem, &Window3x3::position), of_windows(dem, &Window3x3::roughness),
      focal(dem, "mean", 8, false), focal(dem, "stddev", 7.5, true), focal(dem, "median", 2, false),
      gaussian(dem, 1.7), diffused(diffused(diffused(dem, 2), 2), 2), local_relief(dem, 9),
      convolved(dem, {{3, 3}, {1, 0, -2, 0.5, 0.25, 0, 0, -1, 1}}), sky_view(dem, 9, 12),
      local_dominance(dem, 3, 7, 2), geomorphons(dem, 6, 8), shadow(dem, 205, 20, 12),
      focal(dem, "percentile", 2, false, true, 30), fill_voids(dem, 5),
      series(stack, "percentile", 30),
      reclassified(dem, {{0, 512.5, 3}, {510, 520, -7}, {525, 1000, 40}}),
      blended(dem, {{low, 40}, {std::lerp(low, high, 0.3), 250}, {high, 10}}), vat(dem, "steep"),
      mstp(dem, 5, 10, 1.2), focal(dem, "median", 5, true),
      at_valid([&](Point cell) { return landscape.horizon(cell, 205); }),
      at_valid([&](Point cell) { return sunlight_at(landscape, cell).total(); }),
      land.steepest(dem).first, land.filled(dem), land.directions(dem), land.accumulation(codes),
      land.basins(codes), land.downstream(codes, stack[1], stack[2], 530), land.hand(dem, 20),
      wetness(land, breached), breached,
      land.accumulation(codes, {trial_size, [](auto, auto) { return 6; }}),
      land.upslope_area(breached), land.stream_orders(land.directions(breached), 5),
      land.watersheds(land.directions(breached), {{31, 20}}),
      land.travel(codes, {trial_size, [](auto x, auto y) { return x == 31 && y == 20 ? 1 : 0; }})
          .first,
      // Its tolerance is what a fan of rays is allowed: a twentieth of a cell's width for each
      // cell.
      land.needed(dem, {31, 20}, 80),
      at_valid([&](Point cell) { return needed.at(cell.x, cell.y) <= 1 ? 1 : 0; }),
      land.regions(codes, true).first, land.sieved(codes, 6, false), land.distances(codes).first,
      of_windows(dem, [](const Window3x3& n) { return n.slope() / degree; }),
      at_valid([&](Point cell) { return from_levels(dem, cell); }), land.filled(dem),
      land.regions(codes, false).second, land.distances(codes).second,
      distances_on_the_sphere(codes), brought(Resampling::nearest, 1.3, 20),
      brought(Resampling::bilinear, 1.3, 0), brought(Resampling::cubic, 1.3, -10),
      brought(Resampling::cubic, 0.6, 0), brought(Resampling::average, 0.7, 0),
      brought(Resampling::sum, 0.7, 20), brought(Resampling::max, 0.7, 20),
      brought(Resampling::mode, 0.45, 0)};
}

TEST(KnownAnswers, AreThoseOfTheDefinitions) {
  const std::vector<KnownAnswer> answers = known_answers();
  const std::vector<Cells> references = trial_references();
  ASSERT_EQ(answers.size(), references.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto line = [&answer = answers[i]](const Digest& digest) {
      return fmt::format("{} \"{}\" {} {} {:.10g}", answer.kernel, answer.arguments,
                         answer.tolerance, digest.missing, fmt::join(digest.sums, " "));
    };
    const Digest wanted = digest_of(references[i].values);
    const auto agree = [](double a, double b) {
      return std::abs(a - b) <= 1e-9 * (1 + std::abs(b));
    };
    EXPECT_TRUE(answers[i].digest.missing == wanted.missing &&
                std::ranges::equal(answers[i].digest.sums, wanted.sums, agree))
        << "the line should be\n"
        << line(wanted);
  }
}

TEST(KnownAnswers, CoverEveryBuiltInKernel) {
  const std::vector<KnownAnswer> answers = known_answers();
  for (const Kernel& kernel : Kernel::built_ins()) {
    if (kernel.info().result != KernelResult::cells) continue;  // it runs on the host
    EXPECT_GT(std::ranges::count(answers, kernel.info().name, &KnownAnswer::kernel), 0)
        << kernel.info().name;
  }
}

TEST(KnownAnswers, ASummaryNamesTheKernelsThatAreWrong) {
  const SelfTest test{
      {}, {{"slope", ""}, {"focal", "radius=8", Storage::image, Precision::float32, "a fault"}}};
  EXPECT_FALSE(test.passed());
  const std::string summary = cli::self_test_summary(test);
  EXPECT_TRUE(contains(summary, "WRONG\n    images, single precision, radius=8: a fault"));
  EXPECT_TRUE(contains(summary, "1 of 2 kernels are wrong"));
}

class SelfTesting : public InFolder {};

TEST_F(SelfTesting, TheDevicePassesInEachStorageAndPrecision) {
  EXPECT_EQ(shell("rasterproc --self-test --json"), 0) << out << err;
  const nlohmann::json test = nlohmann::json::parse(out);
  EXPECT_EQ(test["passed"], true);
  const std::size_t ways = 1U + (test["device"]["has_double"] == true ? 1U : 0U) +
                           (test["device"]["largest_image"][0] > 0 ? 1U : 0U);
  EXPECT_EQ(test["results"].size(), ways * known_answers().size());
}

}  // namespace
}  // namespace rasterproc::test
