#include "support/files.hpp"

#include <gdal_priv.h>
#include <gdal_utils.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

CPLStringList to_list(const std::vector<std::string>& words) {
  CPLStringList list;
  for (const std::string& word : words) list.AddString(word.c_str());
  return list;
}

GDALDatasetUniquePtr open(const std::string& path) {
  GDALDatasetUniquePtr dataset(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
  if (!dataset) throw std::runtime_error("GDAL cannot open " + path);
  return dataset;
}

void transfer(GDALRasterBand* band, GDALRWFlag direction, std::vector<double>& values) {
  const int width = band->GetXSize();
  const int height = band->GetYSize();
  values.resize(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
  if (band->RasterIO(direction, 0, 0, width, height, values.data(), width, height, GDT_Float64, 0,
                     0, nullptr) != CE_None) {
    throw std::runtime_error(CPLGetLastErrorMsg());
  }
}

void write_band(GDALRasterBand* band, const Cells& cells, const RasterOptions& options) {
  if (options.nodata) band->SetNoDataValue(*options.nodata);
  if (options.scale != 1) band->SetScale(options.scale);
  if (options.offset != 0) band->SetOffset(options.offset);
  if (!options.unit.empty()) band->SetUnitType(options.unit.c_str());
  std::vector<double> values = cells.values;
  const double filler = options.nodata.value_or(options.mask ? 0 : missing);
  std::ranges::replace_if(
      values, [](double value) { return std::isnan(value); }, filler);
  transfer(band, GF_Write, values);
  if (!options.mask) return;
  std::ranges::transform(cells.values, values.begin(),
                         [](double value) { return std::isnan(value) ? 0 : 255; });
  band->CreateMaskBand(GMF_PER_DATASET);
  transfer(band->GetMaskBand(), GF_Write, values);
}

}  // namespace

InFolder::InFolder()
    : before_(fs::current_path()),
      folder_(fs::temp_directory_path() /
              ("rasterproc-test-" + std::to_string(std::random_device()()))) {
  GDALAllRegister();
  fs::create_directory(folder_);
  fs::current_path(folder_);
}

InFolder::~InFolder() {
  fs::current_path(before_);
  fs::remove_all(folder_);
}

std::vector<std::string> InFolder::listing() {
  std::vector<std::string> names;
  for (const fs::path& path : fs::directory_iterator(".")) names.push_back(path.filename());
  std::ranges::sort(names);
  return names;
}

std::string write_text(const std::string& path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string write_raster(const std::string& path, const std::vector<Cells>& bands,
                         const RasterOptions& options) {
  const GDALDatasetUniquePtr dataset(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
      path.c_str(), static_cast<int>(bands[0].size.width), static_cast<int>(bands[0].size.height),
      static_cast<int>(bands.size()), GDALGetDataTypeByName(options.type.c_str()),
      to_list(options.creation).List()));
  if (auto transform = options.transform) GDALSetGeoTransform(dataset.get(), transform->data());
  if (OGRSpatialReference crs; !options.crs.empty()) {
    crs.SetFromUserInput(options.crs.c_str());
    dataset->SetSpatialRef(&crs);
  }
  int number = 0;
  for (const Cells& cells : bands) write_band(dataset->GetRasterBand(++number), cells, options);
  return path;
}

std::string write_empty_raster(const std::string& path) {
  GDALClose(GDALCreate(GDALGetDriverByName("PCIDSK"), path.c_str(), 1, 1, 0, GDT_Byte, nullptr));
  return path;
}

Cells read_raster(const std::string& path, int band) {
  const GDALDatasetUniquePtr dataset = open(path);
  std::vector<double> values;
  std::vector<double> mask;
  transfer(dataset->GetRasterBand(band), GF_Read, values);
  transfer(dataset->GetRasterBand(band)->GetMaskBand(), GF_Read, mask);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (mask[i] == 0) values[i] = missing;
  }
  return {{dataset->GetRasterXSize(), dataset->GetRasterYSize()}, values};
}

std::string gdalinfo(const std::string& path) {
  char* text = GDALInfo(open(path).get(), nullptr);
  std::string copy = text;
  CPLFree(text);
  return copy;
}

std::string gdal_translate(const std::string& from, const std::string& to,
                           const std::vector<std::string>& arguments) {
  GDALTranslateOptions* options = GDALTranslateOptionsNew(to_list(arguments).List(), nullptr);
  GDALClose(GDALTranslate(to.c_str(), open(from).get(), options, nullptr));
  GDALTranslateOptionsFree(options);
  return to;
}

std::string gdalbuildvrt(const std::string& path, const std::vector<std::string>& parts) {
  GDALClose(GDALBuildVRT(path.c_str(), static_cast<int>(parts.size()), nullptr,
                         to_list(parts).List(), nullptr, nullptr));
  return path;
}

}  // namespace rasterproc::test
