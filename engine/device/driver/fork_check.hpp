#pragma once

#include "core/fail.hpp"
#include "core/system.hpp"

namespace rasterproc {

/// Comes before any use of OpenCL. Throws in a process that was forked after one, and would hang.
inline void refuse_if_forked() {
  static const int first_user = os::process_id();
  if (os::process_id() == first_user) return;
  fail(ErrorKind::device,
       "this process was forked from one that had started OpenCL, whose threads it lacks; spawn it "
       "instead, or fork before the first job");
}

}  // namespace rasterproc
