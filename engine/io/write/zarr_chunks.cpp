#include "io/write/zarr_chunks.hpp"

#include <algorithm>

#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/class_items.hpp"
#include "io/gdal/georeference.hpp"
#include "io/write/copy_checks.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

namespace rasterproc {
namespace {

/// From release 3.8, GDAL puts several bands into one array. Before, each had its own.
bool has_arrays_of_bands() {
  const char* options =
      GDALGetMetadataItem(GDALGetDriverByName("Zarr"), GDAL_DMD_CREATIONOPTIONLIST, nullptr);
  return std::string_view(options).find("SINGLE_ARRAY") != std::string_view::npos;
}

/// Copies what GDALCreateCopy would, but for the cells. As there, a format keeps what it can.
void copy_description(GDALDatasetH from, const std::vector<Band>& bands, GDALDatasetH to) {
  const GdalMessages ignored;
  Grid grid = read_grid(from);
  grid.rpc = read_rpc(from);
  write_grid(to, grid);
  GDALSetMetadata(to, GDALGetMetadata(from, nullptr), nullptr);
  for (int band = 1; band <= GDALGetRasterCount(from); ++band) {
    write_band(GDALGetRasterBand(to, band), bands[static_cast<std::size_t>(band - 1)]);
    GDALSetMetadata(GDALGetRasterBand(to, band),
                    GDALGetMetadata(GDALGetRasterBand(from, band), nullptr), nullptr);
  }
}

}  // namespace

std::string zarr_array_name(const Location& store) {
  const std::string stem = lower_case(store.stem());
  return stem == "x" || stem == "y" || stem == "band" ? "Band1" : store.stem();
}

bool ZarrChunks::suits(const OutputFormat& format, const Raster& raster) {
  return format.driver == "Zarr" && format.copy_options.value().empty() &&
         !raster.bands[0].has_mask;
}

ZarrChunks::ZarrChunks(Location folder, const Raster& raster)
    : folder_(std::move(folder)), raster_(raster) {
  std::error_code error;
  os::remove_all(folder_);
  std::filesystem::create_directories(folder_, error);
  os::throw_if(error);
}

std::string ZarrChunks::name_of(const Rect& cells) const {
  return fmt::format("{}.{}", cells.y / raster_.block.height, cells.x / raster_.block.width);
}

Location ZarrChunks::chunk_of(std::size_t band, const Rect& cells) const {
  return folder_ / fmt::format("{}.{}", band, name_of(cells));
}

void ZarrChunks::write(const Rect& cells, std::byte* block) const {
  const auto cell_bytes = static_cast<std::int64_t>(size_of(raster_.bands[0].type));
  const std::int64_t row_bytes = raster_.block.width * cell_bytes;
  for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
    std::byte* const values = block + raster_.values_offset(band);
    for (std::int64_t y = 0; y < raster_.block.height; ++y) {
      const std::int64_t used = y < cells.height ? cells.width * cell_bytes : 0;
      std::fill_n(values + y * row_bytes + used, row_bytes - used, std::byte{0});
    }
    os::File file(chunk_of(band, cells));
    file.write(0, {values, static_cast<std::size_t>(raster_.block.height * row_bytes)});
    file.close();
  }
}

void ZarrChunks::finish(const Location& model, const Location& store, const std::string& name,
                        const OutputFormat& format, JobContext& context) const {
  GdalMessages messages;
  const Dataset original(GDALOpen(model.c_str(), GA_ReadOnly));
  messages.check(original != nullptr, ErrorKind::output, "write", name);
  add_class_items(original.get());
  add_palette_items(original.get());
  StringList options;
  options.set("ARRAY_NAME", zarr_array_name(store));
  options.set("FORMAT", "ZARR_V2");
  options.set("BLOCKSIZE", fmt::format("{},{}", raster_.block.height, raster_.block.width));
  const bool is_one_array = raster_.bands.size() > 1 && has_arrays_of_bands();
  if (is_one_array) options.set("BLOCKSIZE", fmt::format("1,{}", options.value("BLOCKSIZE")));
  GDALDatasetH copy = GDALCreate(
      GDALGetDriverByName("Zarr"), store.c_str(), static_cast<int>(raster_.grid.size.width),
      static_cast<int>(raster_.grid.size.height), static_cast<int>(raster_.bands.size()),
      gdal_type(raster_.bands[0].type), options.get());
  if (copy != nullptr) copy_description(original.get(), raster_.bands, copy);
  GDALClose(copy);
  messages.check(copy != nullptr, ErrorKind::output, "write", name);
  messages.pass_on_warnings(context, name);

  const BlockGrid blocks(whole(raster_.grid.size), raster_.block);
  for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
    const bool has_own_array = raster_.bands.size() > 1 && !is_one_array;
    const Location array =
        store / (has_own_array ? fmt::format("Band{}", band + 1) : zarr_array_name(store));
    for (std::int64_t index = 0; index < blocks.count(); ++index) {
      const Location chunk = chunk_of(band, blocks[index]);
      const std::error_code error = os::rename_over(
          chunk, array / (is_one_array ? chunk.filename() : name_of(blocks[index])));
      with_error_prefix(ErrorKind::output, "cannot write " + name, [&] { os::throw_if(error); });
    }
  }
  check_copy(original.get(), store, name, format, context);
}

}  // namespace rasterproc
