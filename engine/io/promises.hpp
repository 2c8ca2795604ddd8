#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rasterproc {

/// How long a file must be, by its header, to hold its cells.
struct Promise {
  std::string file;
  std::uint64_t bytes = 0;
};

/// 0 bytes unless it is of the classic kind: HDF5 notices by itself that it is cut short.
Promise promised_by_netcdf(const std::string& file);

/// For the file itself, and for each raw file that it keeps a band in.
std::vector<Promise> promised_by_pcidsk(const std::string& file);

}  // namespace rasterproc
