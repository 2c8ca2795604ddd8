#include "io/write/output.hpp"

#include "core/location.hpp"
#include "core/overloaded.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"
#include "io/write/dataset_sink.hpp"
#include "raster/borrowed.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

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
    result.target = describe_target(lent);
    result.declares_nodata = true;
    result.is_on_disk = !files_under(lent).empty();
    result.handle = lent.handle;
    result.borrow = [lent](const Raster& raster, JobContext& context) {
      return std::make_unique<BorrowedSink>(raster, dataset_sink(lent, raster, context),
                                            &context.caller_mutex);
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
  std::visit(Overloaded{path, dataset, views, sink, [&](const View& one) { views({one}); }},
             output.to);

  if (!result.is_path() && (!output.format.empty() || !output.creation_options.empty() ||
                            output.compress || output.stats || !output.preview.empty())) {
    fail(ErrorKind::usage,
         "a format, creation options, compression, statistics and a preview are for an output that "
         "is given by "
         "its path, and {} is not",
         result.name);
  }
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
