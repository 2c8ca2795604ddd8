#include "io/gdal/class_items.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/text.hpp"

namespace rasterproc {
namespace {

std::string class_item_prefix(int band) { return fmt::format("RASTERPROC_CLASS_{}_", band); }

/// The netCDF driver takes these characters for syntax of its own.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> class_name_escapes{
    {{"%", "%25"}, {"\"", "%22"}, {"=", "%3D"}, {"{", "%7B"}}};

}  // namespace

void add_class_items(GDALDatasetH dataset) {
  GDALGetMetadata(dataset, nullptr);  // only then has a GeoTIFF read its .aux.xml
  for (int band = 1; band <= GDALGetRasterCount(dataset); ++band) {
    int value = 0;
    for (std::string name :
         to_strings(GDALGetRasterCategoryNames(GDALGetRasterBand(dataset, band)))) {
      const std::string key = class_item_prefix(band) + std::to_string(value++);
      for (const auto& [plain, escaped] : class_name_escapes) name = replaced(name, plain, escaped);
      if (!name.empty()) GDALSetMetadataItem(dataset, key.c_str(), name.c_str(), nullptr);
    }
  }
}

std::vector<std::string> class_names_of(GDALRasterBandH band) {
  std::vector<std::string> names = to_strings(GDALGetRasterCategoryNames(band));
  GDALDatasetH dataset = GDALGetBandDataset(band);
  if (!names.empty() || dataset == nullptr) return names;
  const std::string prefix = class_item_prefix(GDALGetBandNumber(band));
  for (CSLConstList items = GDALGetMetadata(dataset, nullptr);
       items != nullptr && *items != nullptr; ++items) {
    const std::string_view item = *items;
    const std::size_t equals = item.find('=');
    const std::size_t start = item.substr(0, equals).find(prefix);  // netCDF puts more before it
    if (equals == std::string_view::npos || start == std::string_view::npos) continue;
    std::uint16_t value = 0;
    if (std::from_chars(&item[start + prefix.size()], &item[equals], value).ec != std::errc())
      continue;
    names.resize(std::max<std::size_t>(names.size(), value + 1U));
    names[value] = item.substr(equals + 1);
    for (std::size_t i = class_name_escapes.size(); i-- > 0;)
      names[value] =
          replaced(names[value], class_name_escapes.at(i).second, class_name_escapes.at(i).first);
  }
  return names;
}

}  // namespace rasterproc
