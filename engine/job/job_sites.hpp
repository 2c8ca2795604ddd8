#pragma once

#include "plan/graph.hpp"
#include "whole/sites.hpp"

namespace rasterproc {

/// The features that a job's operations take. They are read when the job is opened, so that a
/// mistake in them shows before any work.
class JobSites {
 public:
  JobSites(const Graph& graph, const Job& job, const Grid& grid, JobContext& context);

  /// By parameter, for the kernel with that place in the graph.
  [[nodiscard]] std::map<std::string, const operations::Sites*> of(std::size_t kernel) const;

  [[nodiscard]] bool reads(const Location& file) const;
  /// Text that changes if any of their files does.
  [[nodiscard]] const std::string& stamp() const { return stamp_; }

 private:
  std::map<std::pair<std::size_t, std::string>, operations::Sites> sites_;
  std::vector<std::string> files_;
  std::string stamp_;
};

}  // namespace rasterproc
