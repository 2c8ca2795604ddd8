// All that an output's cells depend on, by which a later job knows whether it may take them over.
//
// That is what the user has said, what the inputs are, and a revision of each built-in's result. It
// holds nothing of how a built-in is computed, so tuning one breaks no stored journal.
#pragma once

#include "io/publish/journal.hpp"
#include "job/output_layout.hpp"

namespace rasterproc {

/// One output of a delivery.
struct Result {
  const OpenedJob& opened;
  const Delivery& delivery;
  std::size_t output;
  const OutputLayout& layout;

  [[nodiscard]] const Graph::Output& of_graph() const {
    return opened.graph.outputs_of(delivery.group)[output];
  }
};

/// A journal holds both: the facts of the result, and those of the device that computes it.
Fingerprint fingerprint_of(const Result& result);
Fingerprint fingerprint_of(const Plan& plan);

/// A hash of all that a finished file depends on but the device, in hexadecimal.
std::string identity_of(const Result& result);

/// The same for what the earlier phases of a job leave on that device.
std::string phases_identity(const OpenedJob& opened, const DeviceInfo& device, Precision precision);

/// By name, the last release that has changed the result of a built-in kernel or header which the
/// output depends on. Those that have never changed are left out.
std::map<std::string, std::string> revisions_of(const Result& result);

}  // namespace rasterproc
