#include "rasterproc/self_test.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "api/known_answers.hpp"
#include "rasterproc/engine.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc {
namespace {

/// How the cells differ from the answer, or "" if they do not.
std::string fault_in(std::span<const double> cells, const KnownAnswer& answer) {
  const Digest got = digest_of(cells);
  const Digest& wanted = answer.digest;
  if (got.missing != wanted.missing)
    return fmt::format("{} cells are missing, not {}", got.missing, wanted.missing);
  for (std::size_t i = 0; i < got.sums.size(); ++i) {
    if (!(std::abs(got.sums.at(i) - wanted.sums.at(i)) <= answer.tolerance))
      return fmt::format("a patch sums to {:.9g}, not {:.9g}", got.sums.at(i), wanted.sums.at(i));
  }
  return {};
}

}  // namespace

SelfTest self_test(const std::string& device) {
  SelfTest test{choose_device(device)};
  Engine engine(std::to_string(test.device.index));
  std::vector<std::pair<Storage, Precision>> targets{{Storage::buffer, Precision::float32}};
  if (test.device.has_double) targets.emplace_back(Storage::buffer, Precision::float64);

  std::vector<std::vector<double>> layers;
  std::vector<double> cells(static_cast<std::size_t>(trial_size.area()));
  const auto job_for = [&](const KnownAnswer& answer, Storage storage, Precision precision) {
    Job job = answer.job(layers);
    job.chains[0].output = {View(cells.data(), trial_size)};
    // A GPU takes images by default, and then copies them to buffers for a wide kernel.
    const bool is_default = storage == Storage::image && test.device.type == DeviceType::gpu;
    // Several tiles, the last of them cut short, try the halos and the reuse of slots too.
    job.resources = {.tile = Size{40, 25},
                     .storage = is_default ? std::nullopt : std::optional(storage),
                     .precision = precision};
    return job;
  };
  // Only a device that has been started knows whether it has images of one channel.
  const std::vector<KnownAnswer> answers = known_answers();
  test.device = engine.plan(job_for(answers[0], Storage::buffer, Precision::float32)).plan.device;
  if (test.device.largest_image.area() > 0)
    targets.emplace_back(Storage::image, Precision::float32);

  std::set<std::string> warnings;
  for (const KnownAnswer& answer : answers) {
    for (const auto& [storage, precision] : targets) {
      SelfTestResult& result = test.results.emplace_back(
          SelfTestResult{answer.kernel, answer.arguments, storage, precision});
      try {
        const Report report = engine.run(job_for(answer, storage, precision));
        std::ranges::copy_if(report.warnings, std::inserter(warnings, warnings.end()),
                             [&](const std::string& text) {
                               return text.find(test.device.name) != std::string::npos;
                             });
        result.fault = fault_in(cells, answer);
      } catch (const Error& error) {
        result.fault = error.what();
      }
    }
  }
  test.warnings.assign(warnings.begin(), warnings.end());
  return test;
}

}  // namespace rasterproc
