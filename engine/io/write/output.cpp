#include "io/write/output.hpp"

#include <algorithm>
#include <set>

#include "core/overloaded.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/read/dataset_source.hpp"
#include "io/read/input.hpp"
#include "io/write/dataset_sink.hpp"
#include "raster/borrowed.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

std::vector<View> views_of(const Output& output) {
  if (const auto* view = std::get_if<View>(&output.to)) return {*view};
  const auto* views = std::get_if<std::vector<View>>(&output.to);
  return views != nullptr ? *views : std::vector<View>();
}

/// What tells a borrowed dataset or sink from others. Null for the rest.
const void* identity_of(const Output& output) {
  if (const auto* dataset = std::get_if<GdalDataset>(&output.to)) return dataset->handle;
  const auto* sink = std::get_if<Sink*>(&output.to);
  return sink != nullptr ? *sink : nullptr;
}

bool writes_over(const Output& output, const Input& input) {
  if (const auto* array = std::get_if<Array>(&input.from)) {
    return std::ranges::any_of(views_of(output), [&](const View& view) {
      return overlap(view, array->cells) || (array->mask && overlap(view, *array->mask));
    });
  }
  const auto* written = std::get_if<GdalDataset>(&output.to);
  if (written == nullptr || written->handle == nullptr) return false;
  const auto* read = std::get_if<GdalDataset>(&input.from);
  if (read != nullptr && read->handle == written->handle) return true;
  return !files_under(*written).empty() &&
         std::ranges::any_of(files_under(input), [&](const std::string& name) {
           return name == output.name() || is_read_for(output.name(), name);
         });
}

/// The bands of values that the caller has made ready.
Raster describe_views(const Output& output, Size size) {
  Raster room{{size}, {}, {}};
  const std::vector<View> views = views_of(output);
  for (const View& view : views) {
    check_view(view, output.name(), false);
    if (view.size != size) room.grid.size = view.size;
    if (!output.mask || &view != &views.back()) {
      room.bands.push_back({view.type});
    } else if (view.type != PixelType::uint8) {
      fail(ErrorKind::usage,
           "with a mask, give a view for each band and then one of uint8 for the mask");
    }
  }
  return room;
}

/// As numbers, with NaN equal to itself.
bool is_same_value(const std::optional<NoData>& a, const std::optional<NoData>& b) {
  const auto text = [](auto value) { return fmt::format("{}", value); };
  return a && b ? std::visit(text, *a) == std::visit(text, *b) : a == b;
}

[[noreturn]] void refuse_twice(const std::string& name) {
  fail(ErrorKind::usage, "{} is given for two outputs", name);
}

/// Adds a path to those `taken`, unless it is one of them, lies in one or holds one.
void add_distinct_path(const std::string& path, std::set<std::filesystem::path>& taken) {
  if (path.empty()) return;
  std::error_code unknown;
  const std::filesystem::path whole =
      weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  if (whole.empty() || unknown) return;
  for (const std::filesystem::path& other : taken) {
    if (other == whole) refuse_twice(path);
    const auto [own, others] = std::ranges::mismatch(whole, other);
    if (own != whole.end() && others != other.end()) continue;
    fail(ErrorKind::usage, "of the outputs {} and {}, one lies within the other", other.string(),
         whole.string());
  }
  taken.insert(whole);
}

}  // namespace

std::string Output::name() const {
  return std::visit(Overloaded{[](const std::string& path) { return path; },
                               [](GdalDataset dataset) { return name_of(dataset); },
                               [](Sink*) { return std::string("the sink"); },
                               [](const auto&) { return std::string("the output array"); }},
                    to);
}

bool declares_nodata(const Output& output) {
  return is_file(output) || std::holds_alternative<GdalDataset>(output.to);
}

bool is_between_files(const Job& job) {
  const auto is_path = [](const Input& input) {
    return std::holds_alternative<std::string>(input.from);
  };
  return std::ranges::all_of(job.inputs, is_path) &&
         std::ranges::all_of(job.chains, is_file, &Chain::output);
}

void check_outputs_are_apart(const Job& job) {
  std::set<std::filesystem::path> paths;
  std::set<const void*> borrowed;
  std::vector<View> views;
  for (const auto& [steps, output] : job.chains) {
    const auto* dataset = std::get_if<GdalDataset>(&output.to);
    if (is_file(output) || (dataset != nullptr && !files_under(*dataset).empty()))
      add_distinct_path(output.name(), paths);
    add_distinct_path(output.preview, paths);
    if (identity_of(output) != nullptr && !borrowed.insert(identity_of(output)).second)
      refuse_twice(output.name());
    for (const View& view : views_of(output)) {
      const auto shares_cells = [&](const View& other) { return overlap(view, other); };
      if (std::ranges::any_of(views, shares_cells)) refuse_twice(output.name());
      views.push_back(view);
    }
    for (const Input& input : job.inputs) {
      if (writes_over(output, input))
        fail(ErrorKind::usage,
             "{} is also an input, or lies among its cells; a job cannot work in place",
             output.name());
    }
  }
}

Output resolve_output(Output output, Size size, std::size_t bands) {
  if (is_file(output)) return output;
  const std::string name = output.name();
  if (!output.format.empty() || !output.creation_options.empty() || output.compress ||
      !output.preview.empty()) {
    fail(ErrorKind::usage,
         "a format, creation options, compression and a preview are for an output that is "
         "given by its path, and {} is not",
         name);
  }
  if (const auto* sink = std::get_if<Sink*>(&output.to)) {
    if (*sink == nullptr) fail(ErrorKind::usage, "{} is a null pointer", name);
    return output;
  }

  const auto* dataset = std::get_if<GdalDataset>(&output.to);
  const Raster room = dataset != nullptr ? describe_target(*dataset) : describe_views(output, size);
  if (room.grid.size != size || room.bands.size() != bands) {
    fail(ErrorKind::usage, "{} has {} of {} x {} cells, and the result has {} of {} x {}", name,
         counted(room.bands.size(), "band"), room.grid.size.width, room.grid.size.height, bands,
         size.width, size.height);
  }
  if (!output.type) output.type = room.bands[0].type;
  if (!output.nodata) output.nodata = room.bands[0].nodata;
  output.mask = output.mask || room.bands[0].has_mask;

  for (const Band& band : room.bands) {
    if (band.type != output.type || (band.nodata && !is_same_value(band.nodata, output.nodata))) {
      fail(ErrorKind::usage,
           "the bands of {} differ in type or nodata value, from each other or from what is asked "
           "for",
           name);
    }
  }

  return output;
}

std::unique_ptr<Destination> borrow(const Output& output, const Raster& raster,
                                    std::mutex& caller_mutex, const Warn& warn) {
  if (const auto* dataset = std::get_if<GdalDataset>(&output.to))
    return std::make_unique<BorrowedSink>(raster, dataset_sink(*dataset, raster, warn),
                                          &caller_mutex);
  if (const auto* sink = std::get_if<Sink*>(&output.to))
    return std::make_unique<BorrowedSink>(raster, std::shared_ptr<Sink>(*sink, [](Sink*) {}),
                                          &caller_mutex);
  return std::make_unique<BorrowedSink>(raster, sink_into(views_of(output)), nullptr);
}

}  // namespace rasterproc
