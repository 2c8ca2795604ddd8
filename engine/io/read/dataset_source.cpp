#include "io/read/dataset_source.hpp"

#include "io/checks/check_input.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"
#include "io/read/reading_plan.hpp"
#include "raster/borrowed.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// Reads a caller's open dataset through GDAL's cache, which may hold unsaved changes.
std::unique_ptr<BlockSource> dataset_source(GdalDataset dataset,
                                            const std::vector<BandRequest>& bands,
                                            JobContext& context) {
  if (dataset.handle == nullptr) fail(ErrorKind::usage, "the dataset is a null handle");
  GDALDatasetH handle = dataset.handle;
  const std::string name = name_of(dataset);
  GdalMessages messages;
  const std::vector<BandRequest> requests =
      bands[0].number == Input::all_bands ? all_bands_like(bands[0], handle, name) : bands;
  Raster raster{read_grid(handle), {}, {}};
  std::vector<int> numbers;
  for (const BandRequest& request : requests) {
    raster.bands.push_back(read_band(handle, request, name));
    numbers.push_back(request.number);
  }
  // A dataset that is open for update may not have been flushed, so its file may be short.
  if (GDALGetAccess(handle) == GA_ReadOnly)
    check_input(handle, Mosaic(handle, name), raster, numbers, context);
  raster.block = grouped(block_of(GDALGetRasterBand(handle, requests[0].number)), raster.grid.size);
  messages.pass_on_warnings(context, name);

  auto fill = [handle, name, numbers, about = raster.bands](std::size_t band, const Rect& cells,
                                                            const View& values, const View& mask) {
    const ReadSettings settings;
    const GdalMessages read_messages;
    const int number = numbers[band];
    const bool done = read_layer(GDALGetRasterBand(handle, number), values.type, cells,
                                 values.row_bytes / values.cell_bytes, values.data) &&
                      (!about[band].has_mask || read_mask(handle, number, cells, mask));
    read_messages.check(done, ErrorKind::input, "read", name);
  };
  return std::make_unique<BorrowedSource>(std::move(raster), std::move(fill),
                                          &context.caller_mutex);
}

}  // namespace rasterproc
