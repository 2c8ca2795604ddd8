// The fingerprints that releases 0.1.0 and 0.2.0 wrote, so that their journals resume.
#pragma once

#include "plan/scheduler.hpp"
#include "resume/fingerprint.hpp"

namespace rasterproc {

inline bool has_earlier_fingerprint(std::string_view release) {
  return release == "0.1.0" || release == "0.2.0";
}

/// What that release would have recorded for the result. It held measured numbers, which `measure`
/// gives. Throws a usage error if the release may have given other cells.
Fingerprint earlier_fingerprint(const Result& result, std::string_view release,
                                const std::function<MeasuredNumbers()>& measure);

}  // namespace rasterproc
