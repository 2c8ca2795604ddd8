#pragma once

#include "core/default_rounding.hpp"
#include "job/opened_job.hpp"
#include "options/spelling.hpp"

namespace rasterproc {

/// Opens the job, and gives it and its context to `work`. Every job comes in through here.
auto with_opened(const Job& job, const Callbacks& callbacks, const auto& work) {
  const DefaultRounding rounding;
  RunContext context(callbacks, [spelling = current_spelling()](std::string_view warning) {
    return respelled(warning, spelling);
  });
  return respelling_errors([&] {
    OpenedJob opened(job, context);
    return work(opened, context);
  });
}

}  // namespace rasterproc
