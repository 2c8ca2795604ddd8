#include "support/files.hpp"

#include <gdal_priv.h>
#include <gdal_utils.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "core/location.hpp"
#include "support/system.hpp"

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

void transfer(GDALRasterBand* band, GDALRWFlag direction, void* values,
              GDALDataType type = GDT_Float64) {
  const int width = band->GetXSize();
  const int height = band->GetYSize();
  if (band->RasterIO(direction, 0, 0, width, height, values, width, height, type, 0, 0, nullptr) !=
      CE_None) {
    throw std::runtime_error(CPLGetLastErrorMsg());
  }
}

Cells read_band(GDALRasterBand* band) {
  if (band == nullptr) throw std::runtime_error("there is no such band or overview");
  const Size size{band->GetXSize(), band->GetYSize()};
  std::vector<double> values(static_cast<std::size_t>(size.area()));
  std::vector<double> mask(values.size());
  transfer(band, GF_Read, values.data());
  transfer(band->GetMaskBand(), GF_Read, mask.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (mask[i] == 0) values[i] = missing;
  }
  return {size, values};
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
  transfer(band, GF_Write, values.data());
  if (!options.mask) return;
  std::ranges::transform(cells.values, values.begin(),
                         [](double value) { return std::isnan(value) ? 0 : 255; });
  if (band->GetBand() == 1) band->CreateMaskBand(GMF_PER_DATASET);
  transfer(band->GetMaskBand(), GF_Write, values.data());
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
  for (const Location path : fs::directory_iterator(".")) names.push_back(path.filename());
  std::ranges::sort(names);
  return names;
}

int InFolder::shell(const std::string& script) {
  const int status = run_script(script);
  out = read_text(".out");
  err = read_text(".err");
  fs::remove(".out");
  fs::remove(".err");
  return status;
}

std::string write_text(const std::string& path, std::string_view text) {
  std::ofstream(Location(path).path(), std::ios::binary) << text;
  return path;
}

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(Location(path).path(), std::ios::binary).rdbuf();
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
  return read_band(open(path)->GetRasterBand(band));
}

Cells read_overview(const std::string& path, int level, int band) {
  return read_band(open(path)->GetRasterBand(band)->GetOverview(level - 1));
}

std::string stored_bytes(const std::string& path, int band) {
  const GDALDatasetUniquePtr dataset = open(path);
  const GDALDataType type = dataset->GetRasterBand(band)->GetRasterDataType();
  const Size size{dataset->GetRasterXSize(), dataset->GetRasterYSize()};
  std::string bytes(static_cast<std::size_t>(size.area() * GDALGetDataTypeSizeBytes(type)), '\0');
  transfer(dataset->GetRasterBand(band), GF_Read, bytes.data(), type);
  return bytes;
}

bool has_netcdf() { return GDALGetDriverByName("netCDF") != nullptr; }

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

std::string gdalbuildvrt(const std::string& path, const std::vector<std::string>& parts,
                         const std::vector<std::string>& arguments) {
  GDALBuildVRTOptions* options = GDALBuildVRTOptionsNew(to_list(arguments).List(), nullptr);
  GDALClose(GDALBuildVRT(path.c_str(), static_cast<int>(parts.size()), nullptr,
                         to_list(parts).List(), options, nullptr));
  GDALBuildVRTOptionsFree(options);
  return path;
}

std::string gdalwarp(const std::string& from, const std::string& to,
                     const std::vector<std::string>& arguments) {
  GDALWarpAppOptions* options = GDALWarpAppOptionsNew(to_list(arguments).List(), nullptr);
  const GDALDatasetUniquePtr source = open(from);
  GDALDatasetH handle = source.get();
  GDALClose(GDALWarp(to.c_str(), nullptr, 1, &handle, options, nullptr));
  GDALWarpAppOptionsFree(options);
  return to;
}

void gdaladdo(const std::string& path, const std::string& resampling) {
  int factor = 2;
  if (GDALBuildOverviews(open(path).get(), resampling.c_str(), 1, &factor, 0, nullptr, nullptr,
                         nullptr) != CE_None)
    throw std::runtime_error(CPLGetLastErrorMsg());
}

std::string write_vectors(const std::string& path, const std::string& format,
                          const std::string& crs) {
  OGRSpatialReference system;
  system.SetFromUserInput(crs.c_str());
  const GDALDatasetUniquePtr dataset(GetGDALDriverManager()
                                         ->GetDriverByName(format.c_str())
                                         ->Create(path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
  dataset->CreateLayer("wells", &system, wkbPoint);
  return path;
}

}  // namespace rasterproc::test
