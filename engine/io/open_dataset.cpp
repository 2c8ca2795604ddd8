#include "io/open_dataset.hpp"

#include "io/bands.hpp"
#include "io/georeference.hpp"
#include "io/reading_plan.hpp"
#include "io/truncation.hpp"
#include "raster/borrowed.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {
namespace {

class DatasetSink final : public Sink {
 public:
  DatasetSink(GdalDataset dataset, Raster raster)
      : dataset_(dataset.handle), name_(name_of(dataset)), raster_(std::move(raster)) {}

  void begin(const RasterInfo& /*output*/) override {
    const GdalMessages ignored;  // a format that cannot hold one of these still takes the cells
    const Grid own = read_grid(dataset_);
    if (!own.transform && own.control_points.empty()) write_grid(dataset_, raster_.grid);
    int number = 0;
    for (const Band& band : raster_.bands) {
      GDALRasterBandH handle = GDALGetRasterBand(dataset_, ++number);
      if (!declared_nodata(handle, band.type)) write_nodata(handle, band);
    }
  }

  void write(int band, const Rect& cells, const ConstView& from) override {
    const auto width = static_cast<int>(cells.width);
    const auto height = static_cast<int>(cells.height);
    const GdalMessages messages;
    const CPLErr status = GDALRasterIOEx(
        GDALGetRasterBand(dataset_, band), GF_Write, static_cast<int>(cells.x),
        static_cast<int>(cells.y), width, height, const_cast<void*>(from.data), width, height,
        gdal_type(from.type), from.cell_bytes, from.row_bytes, nullptr);
    messages.check(status == CE_None, ErrorKind::output, "write", name_);
  }

  void finish() override {
    const GdalMessages messages;
    GDALFlushCache(dataset_);
    messages.check(true, ErrorKind::output, "write", name_);
  }

 private:
  GDALDatasetH dataset_;
  std::string name_;
  Raster raster_;
};

void check_handle(GdalDataset dataset) {
  if (dataset.handle == nullptr) fail(ErrorKind::usage, "the dataset is a null handle");
}

}  // namespace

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
                                            const std::vector<BandRequest>& bands, std::mutex& turn,
                                            const Warn& warn) {
  check_handle(dataset);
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
  return std::make_unique<BorrowedSource>(std::move(raster), std::move(fill), &turn);
}

RasterInfo writable_info(GdalDataset dataset) {
  check_handle(dataset);
  const std::string name = name_of(dataset);
  const GdalMessages ignored;
  if (GDALGetAccess(dataset.handle) != GA_Update)
    fail(ErrorKind::usage, "{} is open for reading only; open it for update", name);
  Raster raster{{{GDALGetRasterXSize(dataset.handle), GDALGetRasterYSize(dataset.handle)}}, {}, {}};
  for (int number = 1; number <= GDALGetRasterCount(dataset.handle); ++number) {
    const Band& band = raster.bands.emplace_back(read_band(dataset.handle, {number, {}}, name));
    if (band.scale != 1 || band.offset != 0)
      fail(ErrorKind::usage, "band {} of {} has a scale or an offset, which an output cannot have",
           number, name);
  }
  return info_of(raster);
}

std::shared_ptr<Sink> dataset_sink(GdalDataset dataset, const Raster& raster) {
  return std::make_shared<DatasetSink>(dataset, raster);
}

}  // namespace rasterproc
