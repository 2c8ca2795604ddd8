#include "io/read/dataset_source.hpp"

#include "io/checks/truncation.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"
#include "io/read/reading_plan.hpp"
#include "raster/borrowed.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

std::string name_of(GdalDataset dataset) {
  const std::string_view name = dataset.handle != nullptr ? GDALGetDescription(dataset.handle) : "";
  return std::string(name.empty() || name.starts_with('<') ? "the dataset" : name);
}

std::vector<std::string> files_under(GdalDataset dataset) {
  const GdalMessages ignored;
  if (dataset.handle == nullptr || format_of(dataset.handle) == "MEM") return {};
  std::vector<std::string> names =
      to_strings(CPLStringList(GDALGetFileList(dataset.handle)).List());
  if (const std::string name = GDALGetDescription(dataset.handle); !name.empty())
    names.push_back(name);
  return names;
}

std::unique_ptr<BlockSource> dataset_source(GdalDataset dataset,
                                            const std::vector<BandRequest>& bands,
                                            std::mutex& caller_mutex, const Warn& warn) {
  if (dataset.handle == nullptr) fail(ErrorKind::usage, "the dataset is a null handle");
  GDALDatasetH handle = dataset.handle;
  const std::string name = name_of(dataset);
  GdalMessages messages;
  const std::vector<BandRequest> requests =
      bands[0].number == Input::all_bands ? all_bands_like(bands[0], handle, name) : bands;
  Raster raster{read_grid(handle), {}, {}};
  for (const BandRequest& request : requests)
    raster.bands.push_back(read_band(handle, request, name));
  // A file that is being written to may be short for the moment.
  if (GDALGetAccess(handle) == GA_ReadOnly) check_is_whole(handle, name);
  raster.block = grouped(block_of(GDALGetRasterBand(handle, requests[0].number)), raster.grid.size);
  messages.pass_on_warnings(warn, name);

  auto fill = [handle, name, requests, about = raster.bands](std::size_t band, const Rect& cells,
                                                             const View& values, const View& mask) {
    const ReadSettings settings;
    const GdalMessages heard;
    const int number = requests[band].number;
    const bool done = read_layer(GDALGetRasterBand(handle, number), values.type, cells,
                                 values.row_bytes / values.cell_bytes, values.data) &&
                      (!about[band].has_mask || read_mask(handle, number, cells, mask));
    heard.check(done, ErrorKind::input, "read", name);
  };
  return std::make_unique<BorrowedSource>(std::move(raster), std::move(fill), &caller_mutex);
}

}  // namespace rasterproc
