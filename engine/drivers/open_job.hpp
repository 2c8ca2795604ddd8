#pragma once

#include "core/default_rounding.hpp"
#include "job/opened_job.hpp"
#include "options/spelling.hpp"
#include "run/run_context.hpp"

namespace rasterproc {

/// Opens a job whose inputs may be job files, which are computed on the context's device. `nesting`
/// counts the job files within which it stands. Every job comes in through here.
std::unique_ptr<const OpenedJob> open_job(Job job, RunContext& context, Opening opening,
                                          int nesting = 0);

/// Opens the job for a call into the library, and gives it and its context to `work`.
auto with_opened(const Job& job, const Callbacks& callbacks, const Opening& opening,
                 const auto& work) {
  const DefaultRounding rounding;
  RunContext context(callbacks, [spelling = current_spelling()](std::string_view warning) {
    return respelled(warning, spelling);
  });
  return respelling_errors([&] { return work(*open_job(job, context, opening), context); });
}

}  // namespace rasterproc
