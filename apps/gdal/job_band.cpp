#include "job_band.hpp"

#include <algorithm>

namespace rasterproc::gdal {

GDALDataType data_type_of(PixelType type) {
  const GDALDataType named = GDALGetDataTypeByName(std::string(to_string(type)).c_str());
  return named != GDT_Unknown ? named : GDT_Byte;  // an older GDAL knows no UInt8 and no Int8
}

JobBand::JobBand(JobDataset& dataset, int number, BandInfo info)
    : dataset_(dataset), number_(number), info_(std::move(info)) {
  constexpr int block_side = 512;
  nRasterXSize = dataset.GetRasterXSize();
  nRasterYSize = dataset.GetRasterYSize();
  nBlockXSize = std::min(nRasterXSize, block_side);
  nBlockYSize = std::min(nRasterYSize, block_side);
  eDataType = data_type_of(info_.type);
  GDALMajorObject::SetDescription(info_.description.c_str());
  if (info_.type == PixelType::int8 && eDataType == GDT_Byte)
    GDALMajorObject::SetMetadataItem("PIXELTYPE", "SIGNEDBYTE", "IMAGE_STRUCTURE");

  const auto is_coloured = [](const OutputClass& each) {
    return each.colour != decltype(each.colour){};
  };
  const bool has_colours = std::ranges::any_of(info_.classes, is_coloured);
  for (const auto& [value, colour, label] : info_.classes) {
    const GDALColorEntry entry{colour[0], colour[1], colour[2], 255};
    if (has_colours) colours_.SetColorEntry(value, &entry);
    while (!label.empty() && labels_.size() < value) labels_.AddString("");
    if (!label.empty()) labels_.AddString(label.c_str());
  }
}

template <typename Number>
Number JobBand::nodata_as(int* has_one) const {
  if (has_one != nullptr) *has_one = info_.nodata ? TRUE : FALSE;
  return std::visit([](auto value) { return static_cast<Number>(value); },
                    info_.nodata.value_or(0.0));
}

double JobBand::GetNoDataValue(int* has_one) { return nodata_as<double>(has_one); }
std::int64_t JobBand::GetNoDataValueAsInt64(int* has_one) {
  return nodata_as<std::int64_t>(has_one);
}
std::uint64_t JobBand::GetNoDataValueAsUInt64(int* has_one) {
  return nodata_as<std::uint64_t>(has_one);
}

GDALColorInterp JobBand::GetColorInterpretation() {
  if (!info_.colour_meaning.empty())
    return GDALGetColorInterpretationByName(info_.colour_meaning.c_str());
  return GetColorTable() != nullptr ? GCI_PaletteIndex : GCI_GrayIndex;
}

GDALColorTable* JobBand::GetColorTable() {
  return colours_.GetColorEntryCount() > 0 ? &colours_ : nullptr;
}

int JobBand::GetMaskFlags() {
  return has_mask() ? GMF_PER_DATASET : GDALRasterBand::GetMaskFlags();
}

GDALRasterBand* JobBand::GetMaskBand() {
  return has_mask() ? dataset_.mask() : GDALRasterBand::GetMaskBand();
}

GDALRasterBand* JobBand::GetOverview(int index) {
  if (index < 0 || index >= GetOverviewCount()) return nullptr;
  JobDataset& overview = *dataset_.overviews()[static_cast<std::size_t>(index)];
  return this == dataset_.mask() ? overview.mask() : overview.GetRasterBand(number_);
}

// The other bands' blocks have been computed too, and go into GDAL's cache.
CPLErr JobBand::IReadBlock(int column, int row, void* block) {
  if (!read_block(column, row, block)) return CE_Failure;
  for (int number = 1; number <= dataset_.GetRasterCount(); ++number) {
    auto& other = static_cast<JobBand&>(*dataset_.GetRasterBand(number));
    if (&other == this) continue;
    GDALRasterBlock* cached = other.TryGetLockedBlockRef(column, row);
    if (cached == nullptr) {
      cached = other.GetLockedBlockRef(column, row, TRUE);
      if (cached != nullptr) other.read_block(column, row, cached->GetDataRef());
    }
    if (cached != nullptr) cached->DropLock();
  }
  return CE_None;
}

// A window is computed as it is asked for. Thin ones go through blocks, so that a program that
// reads row by row does not pay for each row's halo.
CPLErr JobBand::IRasterIO(GDALRWFlag way, int x, int y, int width, int height, void* buffer,
                          int buffer_width, int buffer_height, GDALDataType type,
                          GSpacing cell_bytes, GSpacing row_bytes, GDALRasterIOExtraArg* extra) {
  constexpr int least_side = 128;
  if (way == GF_Read && buffer_width == width && buffer_height == height &&
      std::min(width, height) >= least_side)
    return read({x, y, width, height}, buffer, type, cell_bytes, row_bytes) ? CE_None : CE_Failure;
  return GDALRasterBand::IRasterIO(way, x, y, width, height, buffer, buffer_width, buffer_height,
                                   type, cell_bytes, row_bytes, extra);
}

bool JobBand::read_block(int column, int row, void* block) {
  int width = 0;
  int height = 0;
  GetActualBlockSize(column, row, &width, &height);
  const GSpacing cell_bytes = GDALGetDataTypeSizeBytes(eDataType);
  return read({std::int64_t{column} * nBlockXSize, std::int64_t{row} * nBlockYSize, width, height},
              block, eDataType, cell_bytes, cell_bytes * nBlockXSize);
}

bool JobBand::read(const Rect& window, void* buffer, GDALDataType type, GSpacing cell_bytes,
                   GSpacing row_bytes) {
  const std::optional<std::vector<std::byte>> cells = dataset_.take(number_, window);
  const int own_bytes = GDALGetDataTypeSizeBytes(eDataType);
  for (std::int64_t y = 0; cells && y < window.height; ++y) {
    GDALCopyWords64(cells->data() + y * window.width * own_bytes, eDataType, own_bytes,
                    static_cast<std::byte*>(buffer) + y * row_bytes, type,
                    static_cast<int>(cell_bytes), window.width);
  }
  return cells.has_value();
}

}  // namespace rasterproc::gdal
