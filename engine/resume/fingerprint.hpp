// All that an output's cells depend on, by which a later job knows whether it may take them over.
#pragma once

#include "io/publish/journal.hpp"
#include "run/planned_job.hpp"

namespace rasterproc {

/// What that `release` would record in the output's journal. A resume is refused if it differs.
Fingerprint journal_fingerprint(const OpenedJob& opened, std::size_t output,
                                const OutputLayout& layout, const Plan& plan,
                                std::string_view release);

/// A hash of all that an output's cells and file depend on but the device, in hexadecimal.
std::string job_identity(const OpenedJob& opened, std::size_t output, const OutputLayout& layout);

/// The first 128 bits of a text's SHA-256.
std::string hash_of(std::string_view text);

}  // namespace rasterproc
