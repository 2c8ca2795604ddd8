#pragma once

#include "api/spelling.hpp"
#include "core/default_rounding.hpp"
#include "run/opened_job.hpp"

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
