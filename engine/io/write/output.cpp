#include "io/write/output.hpp"

#include "core/location.hpp"
#include "core/overloaded.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"
#include "io/write/table_output.hpp"
#include "raster/borrowed.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

/// Writes to a caller's dataset, and adds any nodata value, mask, geotransform or CRS it lacks.
class DatasetSink final : public Sink {
 public:
  DatasetSink(GdalDataset dataset, Raster raster, JobContext& context)
      : dataset_(dataset.handle),
        name_(name_of(dataset)),
        raster_(std::move(raster)),
        context_(context) {}

  void begin(const RasterInfo& /*output*/) override {
    complete_grid();
    label_bands();
    const GdalMessages messages;
    GDALDatasetClearStatistics(dataset_);
    int number = 0;
    for (const Band& band : raster_.bands) {
      GDALRasterBandH handle = GDALGetRasterBand(dataset_, ++number);
      if (band.nodata && !declared_nodata(handle, band.type)) write_nodata(handle, band);
      if (band.has_mask && mask_of(dataset_, number) == nullptr)
        GDALCreateDatasetMaskBand(dataset_, GMF_PER_DATASET);
      if (GDALGetOverviewCount(handle) > 0)
        context_.warn("{} has overviews, which will be stale until they are built again", name_);
    }
    messages.check(true, ErrorKind::output, "mark missing cells in", name_);
  }

  void write(int band, const Rect& cells, const ConstView& from) override {
    const auto bands = static_cast<int>(raster_.bands.size());
    GdalMessages messages;
    GDALRasterBandH handle =
        band <= bands ? GDALGetRasterBand(dataset_, band) : mask_of(dataset_, 1);
    messages.check(write_layer(handle, cells, from), ErrorKind::output, "write", name_);
    messages.pass_on_warnings(context_, name_);
  }

  void finish() override {
    GdalMessages messages;
    GDALFlushCache(dataset_);
    messages.check(true, ErrorKind::output, "write", name_);
    messages.pass_on_warnings(context_, name_);
  }

 private:
  void label_bands() const {
    const GdalMessages ignored;
    int number = 0;
    for (const Band& band : raster_.bands) {
      GDALRasterBandH handle = GDALGetRasterBand(dataset_, ++number);
      if (*GDALGetDescription(handle) == '\0') GDALSetDescription(handle, band.description.c_str());
      if (!band.unit.empty()) GDALSetRasterUnitType(handle, band.unit.c_str());
      if (read_legend(handle).empty()) write_legend(handle, band.legend);
    }
  }

  /// Gives the dataset the parts of the result's georeferencing that it lacks.
  void complete_grid() const {
    const GdalMessages ignored;  // a format that cannot hold georeferencing still takes the cells
    const Grid own = read_grid(dataset_);
    Grid lacking = raster_.grid;
    const bool has_place = own.transform || !own.control_points.empty();
    const bool has_crs = !own.crs.wkt.empty();
    if ((own.transform && lacking.transform && difference(own, lacking)) ||
        (has_crs && !lacking.crs.wkt.empty() && !is_same_crs(own.crs, lacking.crs))) {
      context_.warn("{} keeps its own georeferencing, which is not that of the result", name_);
    }
    if (has_place) lacking = {.size = lacking.size, .crs = own.transform ? lacking.crs : Crs{}};
    if (has_crs) lacking.crs = {};
    write_grid(dataset_, lacking);
  }

  GDALDatasetH dataset_;
  std::string name_;
  Raster raster_;
  JobContext& context_;
};

/// The dataset's size and its bands except alpha. Throws if it is read-only or would alter values.
Raster describe_dataset(GdalDataset dataset) {
  GDALDatasetH handle = dataset.handle;
  if (handle == nullptr) fail(ErrorKind::usage, "the dataset is a null handle");
  const std::string name = name_of(dataset);
  const GdalMessages ignored;
  if (GDALGetAccess(handle) != GA_Update)
    fail(ErrorKind::usage, "{} is open for reading only; open it for update", name);
  Raster target{{size_of_dataset(handle)}, {}, {}};
  for (const BandRequest& request : all_bands_like({}, handle, name)) {
    const Band& band = target.bands.emplace_back(read_band(handle, request, name));
    const auto refuse_if = [&](bool condition, std::string_view what) {
      if (condition)
        fail(ErrorKind::usage, "band {} of {} has {}, which an output cannot have", request.number,
             name, what);
    };
    refuse_if(band.scale != 1 || band.offset != 0, "a scale or an offset");
    refuse_if(GDALGetMetadataItem(GDALGetRasterBand(handle, request.number), "NBITS",
                                  "IMAGE_STRUCTURE") != nullptr,
              "NBITS");
    refuse_if(request.number != std::ssize(target.bands), "alpha before it");
    refuse_if(
        request.number > 1 && GDALGetMaskFlags(GDALGetRasterBand(handle, request.number)) == 0,
        "a mask of its own");
    refuse_if(band.has_mask && band.nodata, "both a nodata value and a mask");
    refuse_if(band.has_mask && GDALGetRasterDataType(mask_of(handle, request.number)) != GDT_Byte,
              "alpha that is not bytes");
  }
  return target;
}

/// The size and the bands that the caller's views have room for, leaving out a mask's view.
Raster describe_views(const ResolvedOutput& output, Size size) {
  Raster target{{size}, {}, {}};
  for (const View& view : output.memory) {
    check_view(view, output.name, false);
    if (view.size != size) target.grid.size = view.size;
    if (!output.settings.mask || &view != &output.memory.back()) {
      target.bands.push_back({view.type});
    } else if (view.type != PixelType::uint8) {
      fail(ErrorKind::usage,
           "with a mask, give a view for each band and then one of uint8 for the mask");
    }
  }
  return target;
}

}  // namespace

std::string Output::name() const {
  return std::visit(Overloaded{[](const std::string& path) { return path; },
                               [](GdalDataset dataset) { return name_of(dataset); },
                               [](Sink*) { return std::string("the sink"); },
                               [](FeatureTable*) { return std::string("the table"); },
                               [](const auto&) { return std::string("the output array"); }},
                    to);
}

ResolvedOutput resolve_output(const Output& output, Size size) {
  ResolvedOutput result{output};
  const auto path = [&](const std::string& name) {
    if (Location(name).filename().empty())
      fail(ErrorKind::usage, "the output '{}' is not the name of a file", name);
    result.declares_nodata = result.is_on_disk = true;
  };
  const auto dataset = [&](GdalDataset lent) {
    result.target = describe_dataset(lent);
    result.declares_nodata = true;
    result.is_on_disk = !files_under(lent).empty();
    result.handle = lent.handle;
    result.borrow = [lent](const Raster& raster, JobContext& context) {
      return std::make_unique<BorrowedSink>(
          raster, std::make_shared<DatasetSink>(lent, raster, context), &context.caller_mutex);
    };
  };
  const auto views = [&](const std::vector<View>& lent) {
    result.memory = lent;
    result.target = describe_views(result, size);
    result.borrow = [lent](const Raster& raster, JobContext&) {
      return std::make_unique<BorrowedSink>(raster, sink_into(lent), nullptr);
    };
  };
  const auto sink = [&](Sink* lent) {
    if (lent == nullptr) fail(ErrorKind::usage, "{} is a null pointer", result.name);
    result.handle = lent;
    result.borrow = [lent](const Raster& raster, JobContext& context) {
      return std::make_unique<BorrowedSink>(raster, std::shared_ptr<Sink>(lent, [](Sink*) {}),
                                            &context.caller_mutex);
    };
  };
  const auto table = [](FeatureTable*) {
    fail(ErrorKind::usage, "the chain gives a raster, which a table cannot hold");
  };
  std::visit(Overloaded{path, dataset, views, sink, table, [&](const View& one) { views({one}); }},
             output.to);

  if (!result.is_path() && (!output.format.empty() || !output.creation_options.empty() ||
                            output.compress || output.stats || !output.preview.empty())) {
    fail(ErrorKind::usage,
         "a format, creation options, compression, statistics and a preview are for an output that "
         "is given by its path, and {} is not",
         result.name);
  }
  return result;
}

ResolvedOutput resolve_table_output(const Output& output) {
  ResolvedOutput result{.settings = output, .is_table = true};
  if (std::holds_alternative<std::string>(output.to)) {
    std::ignore = table_format_of(output);
    result.is_on_disk = result.name != standard_output;
    return result;
  }
  FeatureTable* const* table = std::get_if<FeatureTable*>(&output.to);
  if (table == nullptr || *table == nullptr)
    fail(ErrorKind::usage,
         "the chain ends in a table or features, which {} cannot hold; give a path or a table",
         result.name);
  result.handle = *table;
  return result;
}

void adopt_target(ResolvedOutput& output, Size size, std::size_t bands) {
  if (!output.target) return;
  const Raster& target = *output.target;
  if (target.grid.size != size || target.bands.size() != bands) {
    fail(ErrorKind::usage, "{} has {} of {} x {} cells, and the result has {} of {} x {}",
         output.name, counted(target.bands.size(), "band"), target.grid.size.width,
         target.grid.size.height, bands, size.width, size.height);
  }
  Output& settings = output.settings;
  if (!settings.type) settings.type = target.bands[0].type;
  if (!settings.nodata) settings.nodata = target.bands[0].nodata;
  settings.mask = settings.mask || target.bands[0].has_mask;
  for (const Band& band : target.bands) {
    // Compared as text, 0 equals 0.0 and NaN equals itself.
    const bool nodata_differs =
        band.nodata && nodata_text(band.nodata) != nodata_text(settings.nodata);
    if (band.type == settings.type && !nodata_differs) continue;
    fail(
        ErrorKind::usage,
        "the bands of {} differ in type or nodata value, from each other or from what is asked for",
        output.name);
  }
}

}  // namespace rasterproc
