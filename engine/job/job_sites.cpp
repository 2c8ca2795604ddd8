#include "job/job_sites.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "job/resources.hpp"

namespace rasterproc {
namespace {

/// A length in metres for each of the named features. The `text` is a length, or a field's name.
std::vector<double> lengths_for(const std::string& features, const std::string& text,
                                const Job& job, const Grid& grid, JobContext& context) {
  const bool is_field = text.empty() || !(is_digit(text[0]) || text[0] == '.' || text[0] == '-');
  double metres = 0;
  if (!is_field)
    metres = is_number(text) ? parse_number(text) : metres_in(text, "metres").value_or(NAN);
  if (text.empty() || !(metres >= 0 && std::isfinite(metres)))
    fail(ErrorKind::usage, "'{}' is neither a length of 0 or more nor a field's name", text);
  std::vector<double> lengths;
  Features(is_field ? features + "|field=" + text : features, job.features)
      .place(grid, {}, context, [&](const Features::Placed& placed) {
        lengths.push_back(is_field ? placed.field : metres);
        if (std::isnan(lengths.back())) fail(ErrorKind::input, "its '{}' is empty", text);
        if (lengths.back() < 0 || std::isinf(lengths.back()))
          fail(ErrorKind::input, "its '{}' is {}, which is no height above the ground", text,
               lengths.back());
      });
  return lengths;
}

}  // namespace

JobSites::JobSites(const Graph& graph, const Job& job, const Grid& grid, JobContext& context) {
  for (const Graph::Node& node : graph.nodes) {
    const BoundKernel& kernel = graph.kernels[node.kernel];
    const std::vector<Parameter>& parameters = kernel.file->info.parameters;
    for (const Parameter& parameter : parameters) {
      const std::string& name = parameter.name;
      if (parameter.type < ParameterType::features || !kernel.texts.contains(name) ||
          kernel.place_of(name) || sites_.contains({node.kernel, name}))
        continue;
      Features features(kernel.texts.at(name), job.features);
      std::ranges::copy(features.files(), std::back_inserter(files_));
      const operations::Wanted wanted =
          operations::operation_for(kernel.file->info.name, kernel.values).features;
      operations::Sites& sites = sites_
                                     .try_emplace({node.kernel, name}, features, wanted, grid,
                                                  kernel.period, temporary_folder_of(job), context)
                                     .first->second;
      for (const Parameter& length : parameters) {
        if (length.type != ParameterType::height) continue;
        sites.lengths[length.name] =
            with_error_prefix(ErrorKind::usage, replaced(length.name, "_", "-"), [&] {
              return lengths_for(kernel.texts.at(name), kernel.texts.at(length.name), job, grid,
                                 context);
            });
      }
    }
  }
  if (!files_.empty()) stamp_ = DatasetFiles(files_, true).change_stamp(false, settings_in_aux);
}

std::map<std::string, const operations::Sites*> JobSites::of(std::size_t kernel) const {
  std::map<std::string, const operations::Sites*> found;
  for (const auto& [key, sites] : sites_) {
    if (key.first == kernel) found[key.second] = &sites;
  }
  return found;
}

bool JobSites::reads(const Location& file) const {
  return DatasetFiles(files_, true).contains(file);
}

}  // namespace rasterproc
