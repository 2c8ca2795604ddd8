#include "io/remote/sidecar_names.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace rasterproc {

std::vector<std::string> sidecar_names(const std::string& url) {
  const std::string lower = lower_case(url);
  if (!lower.ends_with(".tif") && !lower.ends_with(".tiff")) return {};
  std::vector<std::string> names;
  const auto add = [&](const std::string& start, std::string_view endings) {
    for (const std::string& ending : split(endings, ' ')) names.push_back(start + ending);
  };
  const std::string stem = url.substr(0, url.rfind('.'));
  add(url, ".aux .AUX .msk .MSK");
  add(stem, ".aux .AUX");
  // Satellites' metadata may hold RPCs.
  add(stem, ".xml .XML .imd .IMD .rpb .RPB .pvl .PVL .txt .TXT .rpc .RPC .pass .PASS");
  add(stem, "_rpc.txt _RPC.TXT _metadata.txt _METADATA.txt _metadata.xml _METADATA.XML");
  add(stem, "_MTL.txt _MTL.TXT");
  add(url.substr(0, url.rfind('/') + 1), "metadata.dim METADATA.DIM summary.txt SUMMARY.TXT");
  return names;
}

}  // namespace rasterproc
