#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rasterproc {

/// How long a file must be, by its header, to hold its cells.
struct ExpectedSize {
  std::string file;
  std::uint64_t bytes = 0;
};

/// 0 bytes unless it is of the classic kind: HDF5 notices by itself that it is cut short.
ExpectedSize expected_netcdf_size(const std::string& file);

/// For the file itself, and for each raw file that it keeps a band in.
std::vector<ExpectedSize> promised_by_pcidsk(const std::string& file);

}  // namespace rasterproc
