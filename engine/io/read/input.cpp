#include "io/read/input.hpp"

#include "core/location.hpp"
#include "core/overloaded.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/checks/check_input.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/georeference.hpp"
#include "io/read/file_source.hpp"
#include "io/read/reading_plan.hpp"
#include "io/read/vrt_plan.hpp"
#include "os/files.hpp"
#include "raster/borrowed.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

Grid grid_of(Size size, const Georeference& georeference, const std::string& name) {
  if (georeference.transform && !gives_area(*georeference.transform))
    fail(ErrorKind::usage, "the geotransform of {} gives cells no area", name);
  return {size, georeference.transform, parse_crs(georeference.crs)};
}

/// Classes that are all black have no colours.
Legend legend_of_classes(const std::vector<OutputClass>& classes, const std::string& name) {
  const bool has_colours =
      std::ranges::any_of(classes, [](const OutputClass& each) { return each.colour != Colour{}; });
  Legend legend;
  for (const auto& [value, colour, label] : classes) {
    if (value < 0 || value > 65535)
      fail(ErrorKind::usage, "{} has the class {}; a named class is from 0 to 65535", name, value);
    if (has_colours) legend.colours[value] = colour;
    if (label.empty()) continue;
    const auto index = static_cast<std::size_t>(value);
    legend.names.resize(std::max(legend.names.size(), index + 1));
    legend.names[index] = label;
  }
  return legend;
}

/// Describes the requested `bands` of `info`. Expands Input::all_bands in `bands` to numbers.
Raster raster_of(const RasterInfo& info, std::vector<BandRequest>& bands, Size block,
                 const std::string& name) {
  if (whole(info.size).empty() || info.bands.empty())
    fail(ErrorKind::usage, "{} has no cells", name);
  if (whole(block).empty()) fail(ErrorKind::usage, "the blocks of {} have no cells", name);
  if (bands[0].number == Input::all_bands) {
    bands.resize(info.bands.size(), bands[0]);
    int number = 0;
    for (BandRequest& band : bands) band.number = ++number;
  }
  Raster raster{grid_of(info.size, info.georeference, name),
                {},
                intersection(whole(block), whole(info.size)).size()};
  raster.bands_in_file = static_cast<int>(info.bands.size());
  for (const auto& [number, nodata, on_void] : bands) {
    if (number < 1 || number > std::ssize(info.bands)) {
      fail(ErrorKind::usage, "there is no band {} in {}, which has {}, counted from 1", number,
           name, counted(info.bands.size(), "band"));
    }
    const BandInfo& band = info.bands[static_cast<std::size_t>(number - 1)];
    Band& own =
        raster.bands.emplace_back(Band{band.type, nodata ? nodata : band.nodata, false, band.scale,
                                       band.offset, band.unit, band.description});
    own.kind = band.classes.empty() ? band.kind : ValueKind::classes;
    own.legend = legend_of_classes(band.classes, name);
    own.date = parse_date(band.date);
    if (!own.date && !band.date.empty())
      fail(ErrorKind::usage, "the date of {}, '{}', is not as in 2024-05-17", name, band.date);
    if (!own.nodata) own.on_void = on_void;
  }
  return raster;
}

Rect cells_held(const Array& array) {
  const Point origin = array.piece ? array.piece->origin : Point{};
  return moved(whole(array.cells.size), origin.x, origin.y);
}

std::unique_ptr<BlockSource> array_source(const Array& array, std::vector<BandRequest> bands,
                                          const std::string& name) {
  check_view(array.cells, name, true);
  if (array.mask) {
    check_view(*array.mask, "the mask", true);
    if (array.mask->size != array.cells.size || size_of(array.mask->type) != 1)
      fail(ErrorKind::usage, "the mask must have one byte for each cell of {}", name);
  }
  const RasterInfo info{array.piece ? array.piece->raster : array.cells.size,
                        {{.type = array.cells.type,
                          .scale = array.scale,
                          .offset = array.offset,
                          .unit = array.unit,
                          .classes = array.classes,
                          .kind = array.kind,
                          .date = array.date}},
                        array.georeference};
  Raster raster = raster_of(info, bands, {512, 256}, name);
  Band& own = raster.bands[0];
  own.has_mask = array.mask.has_value();
  if (own.has_mask) own.on_void = nullptr;

  auto fill = [array, held = cells_held(array)](std::size_t, const Rect& cells, const View& values,
                                                const View& mask) {
    const Rect within = moved(cells, -held.x, -held.y);
    copy_cells(part_of(array.cells, within), values);
    if (array.mask) copy_cells(part_of(*array.mask, within), mask);
  };
  return std::make_unique<BorrowedSource>(std::move(raster), fill, nullptr);
}

std::unique_ptr<BlockSource> callers_source(Source* source, std::vector<BandRequest> bands,
                                            std::mutex& caller_mutex, const std::string& name) {
  if (source == nullptr) fail(ErrorKind::usage, "{} is a null pointer", name);
  Raster raster = raster_of(source->info(), bands, source->block(), name);
  auto fill = [source, bands](std::size_t band, const Rect& cells, const View& values,
                              const View&) { source->read(bands[band].number, cells, values); };
  return std::make_unique<BorrowedSource>(std::move(raster), std::move(fill),
                                          source->is_thread_safe() ? nullptr : &caller_mutex);
}

/// Reads a caller's open dataset through GDAL's cache, which may hold unsaved changes.
std::unique_ptr<BlockSource> dataset_source(GdalDataset dataset, std::vector<BandRequest> bands,
                                            JobContext& context) {
  if (dataset.handle == nullptr) fail(ErrorKind::usage, "the dataset is a null handle");
  GDALDatasetH handle = dataset.handle;
  const std::string name = name_of(dataset);
  GdalMessages messages;
  Raster raster = read_raster_info(handle, bands, name);
  raster.grid.rpc = read_rpc(handle);
  const std::vector<int> numbers = numbers_of(bands);
  // A dataset that is open for update may not have been flushed, so its file may be short.
  if (GDALGetAccess(handle) == GA_ReadOnly)
    check_input(handle, Mosaic(handle, name), raster, numbers, context);
  raster.block = grouped(block_of(GDALGetRasterBand(handle, numbers[0])), raster.grid.size,
                         least_block_cells(numbers.size()));
  messages.pass_on_warnings(context, name);

  auto fill = [handle, name, numbers, about = raster.bands](std::size_t band, const Rect& cells,
                                                            const View& values, const View& mask) {
    const ReadSettings settings;
    const GdalMessages read_messages;
    const int number = numbers[band];
    const bool done = read_layer(GDALGetRasterBand(handle, number), cells, values) &&
                      (!about[band].has_mask || read_mask(handle, number, cells, mask));
    read_messages.check(done, ErrorKind::input, "read", name);
  };
  return std::make_unique<BorrowedSource>(std::move(raster), std::move(fill),
                                          &context.caller_mutex);
}

/// A file that is open only while the cache has room for it.
class ReopenedSource final : public BlockSource {
 public:
  ReopenedSource(std::string path, FileRequest request, BlockSource& first, const Opener& opener)
      : path_(std::move(path)),
        request_(std::move(request)),
        raster_(first.raster()),
        most_readers_(first.most_readers()),
        reads_bands_(first.band_reader() != nullptr),
        version_(first.remote_version()),
        opener_(opener),
        key_(opener.cache.add({.codec_bytes = first.codec_bytes(), .are_layers = true})) {
    request_.detail = FileRequest::Detail::cells;
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return most_readers_; }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }  // the cache counts them
  [[nodiscard]] std::string remote_version() const override { return version_; }

  void check_remote_unchanged() override {
    if (!version_.empty()) std::ignore = reopen();
  }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    opener_.cache.with_part(
        key_, [this] { return reopen(); },
        [&](BlockSource& file) { file.read(cells, needed, block); });
  }

  [[nodiscard]] BandReader band_reader() override {
    if (!reads_bands_) return nullptr;
    return [this](const auto&... arguments) {
      opener_.cache.with_part(
          key_, [this] { return reopen(); },
          [&](BlockSource& file) { file.band_reader()(arguments...); });
    };
  }

 private:
  [[nodiscard]] std::shared_ptr<BlockSource> reopen() const {
    std::shared_ptr<BlockSource> file = opener_.open_file(path_, request_);
    const Raster& now = file->raster();
    if (now.grid.size != raster_.grid.size || now.block != raster_.block ||
        now.block_bytes() != raster_.block_bytes() || file->remote_version() != version_)
      throw InputChanged(path_);
    return file;
  }

  std::string path_;
  FileRequest request_;
  Raster raster_;
  int most_readers_;
  bool reads_bands_;
  std::string version_;
  const Opener& opener_;
  PartCache::Key key_;
};

FileRequest request_for(const Input& input, const std::vector<BandRequest>& bands, bool is_layer) {
  FileRequest request{bands, input.open_options, FileRequest::Detail::all, is_layer, is_layer};
  if (!input.crs.empty())
    request.crs =
        with_error_prefix(ErrorKind::usage, "`--src-crs`", [&] { return parse_crs(input.crs); });
  return request;
}

/// Empty unless the input is one path on a disk.
std::string stamp_of(const OpenedInput& input) {
  if (!input.is_path || input.set || Location(input.name).is_remote() ||
      Location(input.name).is_stream())
    return {};
  if (input.parts_read)
    return os::change_stamp(input.name) + input.parts_read->change_stamp(false, settings_in_aux);
  return input.files.change_stamp(input.reads_overviews, settings_in_aux);
}

}  // namespace

bool OpenedInput::is_read_ahead() const {
  const bool is_remote =
      set ? Location(set->members()[0].path).is_remote()
          : is_path && (Location(name).is_remote() || origin->has_remote_parts());
  return is_remote && source->most_readers() > 1;
}

void OpenedInput::stamp_files(const Rect& cells) {
  // The cells are the VRT's own unless another source has brought it to the job's grid.
  if (parts_under && source == origin) {
    if (std::vector<std::string> names = parts_under(cells); !names.empty())
      parts_read.emplace(std::move(names), true);
  }
  stamp = stamp_of(*this);
}

void OpenedInput::check_files_unchanged(const Rect& cells) const {
  if (set) set->check_unchanged_under(cells);
  if (stamp_of(*this) != stamp) throw InputChanged(name);
}

std::string Input::name() const {
  if (!shown_as.empty() && !std::holds_alternative<std::string>(from)) return shown_as;
  return std::visit(Overloaded{[](const std::string& path) { return path; },
                               [](GdalDataset dataset) { return name_of(dataset); },
                               [](const Array&) { return std::string("the array"); },
                               [](Source*) { return std::string("the source"); }},
                    from);
}

bool is_same_raster(const Input& a, const Input& b) {
  return std::visit(Overloaded{[&](const std::string& x, const std::string& y) {
                                 return x == y && a.open_options == b.open_options &&
                                        a.crs == b.crs;
                               },
                               [](GdalDataset x, GdalDataset y) { return x.handle == y.handle; },
                               [](Source* x, Source* y) { return x == y; },
                               [](const auto&, const auto&) { return false; }},
                    a.from, b.from);
}

OpenedInput open_mosaic(const Input& input, const std::vector<std::string>& files,
                        const std::vector<BandRequest>& bands, const Opener& opener) {
  const auto set =
      std::make_shared<FileSet>(input.name(), files, request_for(input, bands, false), opener);
  return {.name = input.name(),
          .raster = set->raster(),
          .set = set,
          .is_path = true,
          .files = DatasetFiles(files, true)};
}

OpenedInput open_input(const Input& input, const std::vector<BandRequest>& bands, bool is_layer,
                       const Opener& opener) {
  JobContext& context = opener.context;
  OpenedInput result{input.name()};
  const auto path = [&](const std::string& name) {
    const FileRequest request = request_for(input, bands, is_layer);
    if (std::optional<PlainVrt> vrt =
            opener.takes_overviews ? std::nullopt : open_plain_vrt(name, request, context)) {
      result.raster = std::move(vrt->raster);
      result.source = mosaic_source(std::move(vrt->plan), opener.cache);
      result.parts_under = std::move(vrt->parts_under);
    } else {
      result.source = opener.open_file(name, request);
      result.raster = result.source->raster();
      if (is_layer && !Location(name).is_stream())
        result.source = std::make_shared<ReopenedSource>(name, request, *result.source, opener);
    }
    result.is_path = true;
    result.reads_overviews = std::ranges::any_of(input.open_options, [](const std::string& option) {
      return lower_case(option).starts_with("overview_level=");
    });
    result.files = DatasetFiles({name}, is_layer);
  };
  const auto dataset = [&](GdalDataset lent) {
    result.source = dataset_source(lent, bands, context);
    result.files = DatasetFiles(files_under(lent));
    result.dataset = lent.handle;
  };
  const auto array = [&](const Array& lent) {
    result.source = array_source(lent, bands, result.name);
    result.memory = {lent.cells, lent.mask.value_or(lent.cells)};
    result.held = cells_held(lent);
  };
  const auto source = [&](Source* lent) {
    result.source = callers_source(lent, bands, context.caller_mutex, result.name);
  };
  std::visit(Overloaded{path, dataset, array, source}, input.from);
  if (!result.is_path) result.raster = result.source->raster();
  result.origin = result.source;
  if (!result.is_path && !(input.open_options.empty() && input.crs.empty()))
    fail(ErrorKind::usage, "`--{}` is for an input that is given by its path, and {} is not",
         input.crs.empty() ? "oo" : "src-crs", result.name);
  return result;
}

}  // namespace rasterproc
