#include "job/set_checks.hpp"

#include <algorithm>
#include <map>

#include "io/read/set_listing.hpp"
#include "job/job_grid.hpp"

namespace rasterproc {
namespace {

/// Files with the same cells are dates or layers, such as a DEM's quality, and not tiles.
void refuse_twins(const OpenedJob& opened, const OpenedInput& input) {
  const bool has_own_outputs =
      opened.file_mark() == name_mark && input.name == opened.inputs.rasters[0].name;
  if (is_file_list(input.name) || (has_own_outputs && opened.graph.operation() == nullptr)) return;
  const auto twins = input.set->twins();
  if (!twins) return;
  fail(
      ErrorKind::input,
      "{} and {} cover the same cells, so one would hide the other in the mosaic of {}; choose the "
      "files with a pattern, {}, or name them in a @list to lay the last on top",
      twins->first, twins->second, input.name,
      opened.job.group  ? "combine the scenes of each group with the kernel series"
      : has_own_outputs ? "run a job for each, since a step works on the whole mosaic"
                        : "put {name} in the output for a result from each");
}

/// An earlier result that was left among the delivered files would pass for a layer.
void refuse_results_among_layers(const OpenedJob& opened) {
  std::map<std::size_t, std::map<bool, std::string>> found;  // by reading, and by `is_output`
  for (const Inputs::Entry& entry : opened.inputs.entries) {
    const OpenedInput& layer = opened.inputs.rasters[entry.raster];
    const auto names_it = [&](const Input& given) {
      return given.name() == layer.name || is_file_list(given.name());
    };
    if (!entry.is_layer ||
        std::ranges::any_of(opened.wiring.readings[entry.reading].inputs, names_it))
      continue;
    std::map<bool, std::string>& kinds = found[entry.reading];
    kinds.emplace(layer.raster.is_output, layer.name);
    if (kinds.size() == 2)
      fail(
          ErrorKind::input,
          "{} is an earlier result, unlike {}, and would count as a layer of their stack; move it, "
          "choose the files with a pattern, or name them all in a @list",
          kinds[true], kinds[false]);
  }
}

}  // namespace

void check_sets(const OpenedJob& opened) {
  for (const OpenedInput& input : opened.inputs.rasters) {
    if (!input.set) continue;
    if (!chooses_grid(opened.job) && !opened.job.group) input.set->check_one_lattice();
    refuse_twins(opened, input);
  }
  refuse_results_among_layers(opened);
}

}  // namespace rasterproc
