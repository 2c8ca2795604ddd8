#include "api/known_answers.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <random>
#include <sstream>

#include "core/text.hpp"
#include "kernel/source/embedded.hpp"

namespace rasterproc {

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

Step KnownAnswer::step() const {
  Step step{Kernel::find(kernel)};
  std::istringstream settings(arguments);
  for (std::string setting; settings >> setting;) {
    const bool is_output = setting.starts_with("outputs=");
    set_option(step, is_output ? "outputs" : "param",
               is_output ? setting.substr(setting.find('=') + 1) : setting);
  }
  return step;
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
