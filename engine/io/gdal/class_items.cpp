#include "io/gdal/class_items.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/text.hpp"

namespace rasterproc {
namespace {

std::string class_item_prefix(int band) { return fmt::format("RASTERPROC_CLASS_{}_", band); }

std::string palette_item(int band) { return fmt::format("RASTERPROC_PALETTE_{}", band); }

/// The items of a band's dataset whose names have `prefix`, by what follows that in the name.
std::map<std::string, std::string> items_of(GDALRasterBandH band, const std::string& prefix) {
  std::map<std::string, std::string> found;
  GDALDatasetH dataset = GDALGetBandDataset(band);
  if (dataset == nullptr) return found;
  for (const std::string& item : to_strings(GDALGetMetadata(dataset, nullptr))) {
    const std::string name = item.substr(0, item.find('='));
    const std::size_t start = name.find(prefix);  // netCDF puts more before it
    if (start != std::string::npos && name != item)
      found[name.substr(start + prefix.size())] = item.substr(name.size() + 1);
  }
  return found;
}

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
  if (!names.empty()) return names;
  for (auto [suffix, name] : items_of(band, class_item_prefix(GDALGetBandNumber(band)))) {
    std::uint16_t value = 0;
    if (std::from_chars(suffix.data(), suffix.data() + suffix.size(), value).ec != std::errc())
      continue;
    for (std::size_t i = class_name_escapes.size(); i-- > 0;)
      name = replaced(name, class_name_escapes.at(i).second, class_name_escapes.at(i).first);
    names.resize(std::max<std::size_t>(names.size(), value + 1U));
    names[value] = name;
  }
  return names;
}

void add_palette_items(GDALDatasetH dataset) {
  for (int band = 1; band <= GDALGetRasterCount(dataset); ++band) {
    std::vector<std::string> colours;
    for (const auto& [value, colour] : palette_of(GDALGetRasterBand(dataset, band)))
      colours.push_back(fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]));
    if (!colours.empty())
      GDALSetMetadataItem(dataset, palette_item(band).c_str(), join(colours, "").c_str(), nullptr);
  }
}

std::map<int, Colour> palette_of(GDALRasterBandH band) {
  std::map<int, Colour> palette;
  const auto add = [&](auto red, auto green, auto blue) {
    palette.emplace(palette.size(),
                    Colour{static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(green),
                           static_cast<std::uint8_t>(blue)});
  };
  if (GDALColorTableH table = GDALGetRasterColorTable(band)) {
    for (int value = 0; value < GDALGetColorEntryCount(table); ++value) {
      const GDALColorEntry* entry = GDALGetColorEntry(table, value);
      add(entry->c1, entry->c2, entry->c3);
    }
    return palette;
  }
  auto items = items_of(band, palette_item(GDALGetBandNumber(band)));
  for (const std::string& digits : split(items[""], '#')) {
    unsigned colour = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), colour, 16).ec == std::errc())
      add(colour >> 16, colour >> 8, colour);
  }
  return palette;
}

}  // namespace rasterproc
