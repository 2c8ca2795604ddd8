// The facts that the fingerprints of all releases share. Stored journals hold digests of these
// texts, so none may ever change.
#pragma once

#include "resume/fingerprint.hpp"

namespace rasterproc {

/// For each of Inputs::entries that serves it, a text that changes if the files that the result
/// reads do.
std::vector<std::string> input_stamps(const Result& result,
                                      DatasetFiles::AuxSummary summary = settings_in_aux);
std::string remote_versions(const Result& result);
std::string wiring_of(const Result& result);
/// The geotransform of the window.
std::string corner_of(const Result& result);
/// The cells that are read, counted from the window's corner.
std::string surroundings_of(const Result& result);
/// How each input is brought to the grid.
std::string resampling_of(const Result& result);
/// Gives `take` the text, in pieces, of what is cut out of the window. It may be gigabytes long.
void describe_cutline(const Result& result, const std::function<void(std::string_view)>& take);
/// How the output's blocks are stored. What GDAL then makes of a scratch file may change.
std::string storage_of(const Result& result);

}  // namespace rasterproc
