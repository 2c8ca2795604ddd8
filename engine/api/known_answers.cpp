#include "api/known_answers.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <numbers>
#include <random>
#include <sstream>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/source/embedded.hpp"
#include "rasterproc/options.hpp"

namespace rasterproc {
namespace {

Kernel trial_kernel(const std::string& name) {
  if (name == "resampling") return Kernel::from_expression("coalesce(A, 0) * 0 + B");
  if (name != "levels") return Kernel::find(name);
  return Kernel::from_source(R"(//! rasterproc 1
//! input  dem
//! output levels float32
//! levels dem 2 halo 3
//! peaks  dem
//! halo   0
reals pixel(PIXELS) {
  const reals mean = coarse(dem, 2, 5, -3);
  return mean > coarse_top(dem, 2, 1, 2) ? (reals)0 : mean + peak(dem, 1, -4, 2);
})");
}

}  // namespace

std::vector<double> trial_heights() {
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the standard fixes its numbers
  std::vector<double> heights;
  for (std::int64_t y = 0; y < trial_size.height; ++y) {
    for (std::int64_t x = 0; x < trial_size.width; ++x) {
      const std::int64_t hills =
          std::abs((3 * x + y) % 50 - 25) + std::abs((2 * y + 200 - x) % 34 - 17);
      const double height =
          static_cast<double>(500 + hills) + static_cast<double>(random() % 1024) / 256;
      heights.push_back(random() % 64 == 0 ? NAN : height);
    }
  }
  return heights;
}

std::vector<std::vector<double>> trial_layers(const KernelInfo& kernel) {
  std::vector<std::vector<double>> layers{trial_heights()};
  while (layers.size() < (kernel.inputs[0].is_stack ? 5 : kernel.inputs.size())) {
    std::vector<double>& next = layers.emplace_back(layers.back());
    std::rotate(next.begin(), next.begin() + 77, next.end());
  }
  // Directions from east to south-west never form a circle, and serve as classes too.
  if (kernel.is_operation && kernel.inputs[0].name != "dem") {
    for (double& value : layers[0])
      value = std::floor(std::exp2(std::fmod(std::floor(value / 3), 5) - 1));
  }
  return layers;
}

Digest digest_of(std::span<const double> cells) {
  Digest digest;
  std::int64_t index = 0;
  for (const double cell : cells) {
    const std::int64_t column = index % trial_size.width / Digest::patch.width;
    const std::int64_t row = index++ / trial_size.width / Digest::patch.height;
    const std::int64_t patch = row * (trial_size.width / Digest::patch.width) + column;
    digest.missing += std::isnan(cell) ? 1 : 0;
    digest.sums.at(static_cast<std::size_t>(patch)) += std::isnan(cell) ? 0 : cell;
  }
  return digest;
}

GeoTransform trial_source(double size, double turn) {
  const double cosine = size * std::cos(turn * std::numbers::pi / 180);
  const double sine = size * std::sin(turn * std::numbers::pi / 180);
  return {5.3, 2 * cosine, 3 * sine, -4.1, 2 * sine, -3 * cosine};
}

Job KnownAnswer::job(std::vector<std::vector<double>>& layers) const {
  Step step{trial_kernel(kernel)};
  std::map<std::string, std::string> own{
      {"trial", ""}, {"resampling", ""}, {"size", "1"}, {"turn", "0"}};
  std::istringstream settings(arguments);
  for (std::string setting; settings >> setting;) {
    const std::string name = setting.substr(0, setting.find('='));
    const std::string value = setting.substr(name.size() + 1);
    if (own.contains(name)) {
      own[name] = value;
    } else if (name == "outputs" || name == "repeat") {
      set_option(step, name, value);
    } else {
      set_option(step, "param", setting);
    }
  }

  layers = trial_layers(step.kernel.info());
  if (own["trial"] == "doubles") {
    for (double& cell : layers.back()) cell += 0x1p-30;
  }
  const bool is_in_degrees = own["trial"] == "degrees";
  const Georeference place{is_in_degrees ? trial_degrees : trial_transform,
                           is_in_degrees ? trial_sphere : trial_crs};
  Job job;
  job.chains.emplace_back().steps = {step};
  for (const std::vector<double>& layer : layers)
    job.inputs.push_back({Array{{layer.data(), trial_size}, place}});
  if (own["trial"] == "true_ground") job.true_ground = true;
  if (own["resampling"].empty()) return job;
  const GeoTransform source = trial_source(parse_number(own["size"]), parse_number(own["turn"]));
  job.inputs[1] = {Array{{layers[0].data(), trial_size}, {source, trial_crs}}};
  set_option(job.inputs[1], "resampling", own["resampling"]);
  set_option(job, "resolution", "2,3");
  return job;
}

std::vector<KnownAnswer> known_answers() {
  std::vector<KnownAnswer> answers;
  for (const std::string_view line : split_lines(known_answer_files()[0].text)) {
    if (line.empty() || line.starts_with('#')) continue;
    std::istringstream fields{std::string(line)};
    fields.imbue(std::locale::classic());
    KnownAnswer& answer = answers.emplace_back();
    fields >> answer.kernel >> std::quoted(answer.arguments) >> answer.tolerance >>
        answer.digest.missing;
    for (double& sum : answer.digest.sums) fields >> sum;
  }
  return answers;
}

}  // namespace rasterproc
