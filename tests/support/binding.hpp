// Kernels and graphs that are bound without a file or a device.
#pragma once

#include <vector>

#include "plan/graph.hpp"

namespace rasterproc::test {

/// The step's own kernel, without those that it uses.
inline BoundKernel bind_step(const Step& step, const CellsFromMetres& cells = {}) {
  std::vector<BoundKernel> kernels;
  bind_all(step, {{}, cells}, kernels);
  return kernels.back();
}

/// The graph of some chains, for inputs that have those layers.
inline Graph graph_for(const std::vector<std::vector<Step>>& chains,
                       const std::vector<std::vector<Band>>& inputs) {
  Job job;
  std::vector<Graph::Input> given;
  for (const std::vector<Band>& layers : inputs) {
    job.inputs.push_back({"in.tif"});
    given.push_back({"in.tif", layers});
  }
  for (const std::vector<Step>& steps : chains) job.chains.push_back({steps, {}});
  return {wire(job), given, {}};
}

}  // namespace rasterproc::test
