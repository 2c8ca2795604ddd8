// rasterproc._native: only what Python cannot do itself. python/rasterproc/_native.pyi has the
// types. The engine's threads never call Python, which polls a Watch instead.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <memory>

#include "bindings/python_rasters.hpp"
#include "bindings/python_tables.hpp"
#include "rasterproc/rasterproc.hpp"

namespace nb = nanobind;

namespace rasterproc::python {
namespace {

using ReadArray = nb::ndarray<nb::ro, nb::device::cpu>;  // rows and columns come last
using WrittenArray = nb::ndarray<nb::ndim<2>, nb::device::cpu>;
using Options = std::vector<std::pair<std::string, nb::bytes>>;
using Four = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t>;
using Two = std::pair<std::int64_t, std::int64_t>;
using PartTuple = std::tuple<Four, nb::bytes, bool>;
using ClassTuple = std::tuple<int, std::array<std::uint8_t, 3>, std::string>;

std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
Four tuple_of(const Rect& rect) { return {rect.x, rect.y, rect.width, rect.height}; }

Rect rect_of(const Four& numbers) {
  const auto [x, y, width, height] = numbers;
  return {x, y, width, height};
}

void set_options(auto& target, const Options& options) {
  for (const auto& [name, value] : options) set_option(target, name, text_of(value));
}

template <typename Void>
BasicView<Void> view_of(const auto& array) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(array.dtype().code);
  const std::string integer = code == Code::Int ? "int" : "uint";
  const std::int64_t bits = array.dtype().bits;
  const std::size_t rows = array.ndim() - 2;
  return {array.data(),
          parse_pixel_type((code == Code::Float ? "float" : integer) + std::to_string(bits)),
          {array.shape_ptr()[rows + 1], array.shape_ptr()[rows]},
          array.stride(rows) * bits / 8,
          array.stride(rows + 1) * bits / 8};
}

/// An Input, which keeps alive the arrays that it borrows.
struct HeldInput {
  Input input;
  std::vector<ReadArray> arrays{};
  std::shared_ptr<Source> source{};
};

HeldInput path_input(const nb::bytes& path, const Options& options) {
  HeldInput held{{text_of(path)}};
  set_options(held.input, options);
  return held;
}

/// `cells` with a third axis are a stack, which has no `mask`, and may have `dates`.
HeldInput array_input(const ReadArray& cells, const std::optional<ReadArray>& mask,
                      const Four& piece,
                      const std::pair<std::optional<GeoTransform>, std::string>& place,
                      const std::tuple<double, double, std::string>& meaning,
                      const std::pair<int, std::vector<ClassTuple>>& kind_and_classes,
                      const std::vector<std::string>& dates, const Options& options) {
  const auto [x, y, width, height] = piece;
  Array array{.cells = view_of<const void>(cells),
              .georeference = {place.first, place.second},
              .piece = {{{x, y}, {width, height}}}};
  std::tie(array.scale, array.offset, array.unit) = meaning;
  array.kind = static_cast<ValueKind>(kind_and_classes.first);
  for (const auto& [value, colour, label] : kind_and_classes.second)
    array.classes.push_back({value, colour, label});
  if (mask) array.mask = view_of<const void>(*mask);
  HeldInput held{{array}, {cells, mask.value_or(cells)}};
  if (cells.ndim() == 3) {
    held.source = std::make_shared<LayersSource>(array, cells.shape_ptr()[0],
                                                 cells.stride(0) * cells.dtype().bits / 8, dates);
    held.input = {.from = held.source.get(), .band = Input::all_bands, .shown_as = "the array"};
  }
  set_options(held.input, options);
  return held;
}

/// Converts a CRS to WKT 2, by outlining a job of one cell and reading its output's CRS.
std::string wkt_of(const std::string& crs) {
  const float cell = 0;
  NoSink nowhere;
  const Job job{.inputs = {{Array{{&cell, {1, 1}}, {.crs = crs}}}},
                .chains = {{{{Kernel::from_expression("A")}}, {&nowhere}}}};
  return outline(job).outputs.at(0).georeference.crs;
}

/// Each band's type, nodata value, unit, name, classes and kind.
auto bands_of(const RasterInfo& output) {
  std::vector<std::tuple<std::string_view, std::optional<NoData>, std::string, std::string,
                         std::vector<ClassTuple>, int>>
      bands;
  for (const BandInfo& band : output.bands) {
    std::vector<ClassTuple> classes;
    classes.reserve(band.classes.size());
    for (const auto& [value, colour, label] : band.classes)
      classes.emplace_back(value, colour, label);
    bands.emplace_back(to_string(band.type), band.nodata, band.unit, band.description, classes,
                       static_cast<int>(band.kind));
  }
  return bands;
}

/// Its rows and columns, its geotransform and its CRS.
auto grid_of(const RasterInfo& output) {
  return std::tuple(Two(output.size.height, output.size.width), output.georeference.transform,
                    output.georeference.crs);
}

std::vector<View> views_of(const std::vector<WrittenArray>& arrays) {
  std::vector<View> views;
  views.reserve(arrays.size());
  for (const WrittenArray& array : arrays) views.push_back(view_of<void>(array));
  return views;
}

class HeldJob {
 public:
  using Steps = std::vector<std::pair<Kernel, Options>>;
  using Destination = std::optional<std::variant<nb::bytes, std::vector<WrittenArray>, HeldTable>>;

  HeldJob(std::vector<HeldInput> inputs, const Options& options) : inputs_(std::move(inputs)) {
    for (const HeldInput& held : inputs_) job_.inputs.push_back(held.input);
    set_options(job_, options);
  }

  /// The job that a file holds. Its missing floats are NaN, as an array's are.
  static HeldJob from_file(const nb::bytes& path, const Options& options) {
    HeldJob held({}, {});
    held.job_ = read_job_file(text_of(path));
    held.job_.chains[0].output = {};
    set_options(held.job_, options);
    return held;
  }

  void add_chain(const Steps& steps, Destination to, const Options& options) {
    Chain& chain =
        job_.chains.emplace_back(Chain{{}, output_for(destinations_.emplace_back(std::move(to)))});
    for (const auto& [kernel, own] : steps)
      set_options(chain.steps.emplace_back(Step{kernel}), own);
    set_options(chain.output, options);
  }

  [[nodiscard]] const Job& job() const { return job_; }

  void name_table(const std::string& name, const HeldTable& table) {
    job_.features[name] = table.rows;
  }

  void mark_as_part() { job_.is_part = true; }

  void add_measurement(const std::string& state) { job_.measurements.push_back({state}); }

  [[nodiscard]] std::vector<Four> to_measure(const Two& size) const {
    std::vector<Four> tuples;
    for (const Rect& cells : cells_to_measure(job_, {size.first, size.second}))
      tuples.push_back(tuple_of(cells));
    return tuples;
  }

  [[nodiscard]] auto outlined() const {
    const Outline result = [&] {
      const nb::gil_scoped_release released;
      return outline(job_);
    }();
    return std::tuple(tuple_of(result.window), Two(result.halo.x, result.halo.y),
                      bands_of(result.outputs.at(0)), result.warnings, result.uses_ground,
                      result.wraps, result.unmeasured, grid_of(result.outputs[0]));
  }

  [[nodiscard]] std::vector<PartTuple> split(const Two& size) const {
    const std::vector<Part> parts = [&] {
      const nb::gil_scoped_release released;
      return split_job(job_, {size.first, size.second});
    }();
    std::vector<PartTuple> tuples;
    tuples.reserve(parts.size());
    for (const auto& [window, path, is_finished] : parts)
      tuples.emplace_back(tuple_of(window), nb::bytes(path.data(), path.size()), is_finished);
    return tuples;
  }

  [[nodiscard]] HeldJob for_part(const PartTuple& part) const {
    HeldJob held = *this;
    const Part wanted{rect_of(std::get<0>(part)), text_of(std::get<1>(part))};
    {
      const nb::gil_scoped_release released;
      held.job_ = job_for_part(job_, wanted);
    }
    return held;
  }

  void join(const Two& size) const { join_parts(job_, {size.first, size.second}); }

 private:
  [[nodiscard]] Output output_for(const Destination& to) const {
    if (!to) return {nowhere_.get()};
    if (const auto* path = std::get_if<nb::bytes>(&*to)) return {text_of(*path)};
    if (const auto* table = std::get_if<HeldTable>(&*to)) return {table->rows.get()};
    return {views_of(std::get<1>(*to))};
  }

  std::vector<HeldInput> inputs_;
  std::vector<Destination> destinations_;
  std::shared_ptr<NoSink> nowhere_ = std::make_shared<NoSink>();
  Job job_;
};

class Watch {
 public:
  void stop() { stops_ = true; }
  [[nodiscard]] bool is_stopped() const { return stops_; }
  [[nodiscard]] Two progress() const {
    const std::int64_t total = total_cells_;
    return {total > 0 ? done_cells_.load() : 0, total};
  }

  Callbacks callbacks() {
    return {.on_progress =
                [this](const Progress& now) {
                  done_cells_ = now.done_cells;
                  total_cells_ = now.total_cells;
                },
            .should_stop = [this] { return stops_.load(); }};
  }

 private:
  std::atomic<bool> stops_ = false;
  std::atomic<std::int64_t> done_cells_ = 0;
  std::atomic<std::int64_t> total_cells_ = 0;
};

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised =
        nb::module_::import_("rasterproc._errors")
            .attr("error_for")(static_cast<int>(error.kind()), nb::bytes(error.what()),
                               dynamic_cast<const OutputInUse*>(&error) != nullptr);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

/// Guards each call whose messages may name an option.
struct InPython : ScopedSpelling {
  InPython() : ScopedSpelling(Spelling::python) {}
};
using Spelled = nb::call_guard<InPython>;
using Released = nb::call_guard<InPython, nb::gil_scoped_release>;

/// Each option's keyword, its name in the engine, what it applies to, and whether each input has
/// its own value.
auto keyword_options() {
  constexpr std::array scopes{"", "input", "step", "output", "job"};  // as in Option::set
  std::vector<std::tuple<std::string_view, std::string_view, std::string_view, bool>> rows;
  for (const Option& option : options()) {
    if (option.python.empty()) continue;
    rows.emplace_back(option.python, option.name, scopes.at(option.set.index()),
                      option.takes == Option::Takes::one_per_input);
  }
  return rows;
}

void define_kernels(nb::module_& module) {
  module.def("built_in_names", [] {
    std::vector<std::string> names;
    for (const Kernel& kernel : Kernel::built_ins()) names.push_back(kernel.info().name);
    return names;
  });
  nb::class_<Kernel>(module, "Kernel")
      .def_static(
          "from_built_in",
          [](const nb::bytes& name, const std::string& entry) {
            return Kernel::find(text_of(name), entry);
          },
          Spelled())
      .def_static(
          "from_file",
          [](const nb::bytes& path, const std::string& entry) {
            return Kernel::from_file(text_of(path), entry);
          },
          Spelled())
      .def_static(
          "from_source",
          [](const nb::bytes& source, const nb::bytes& name, const std::string& entry) {
            return Kernel::from_source(text_of(source), text_of(name), entry);
          },
          Spelled())
      .def_static("from_expression", Kernel::from_expression, Spelled())
      .def("json", [](const Kernel& kernel) { return to_json(kernel); });
}

void define_jobs(nb::module_& module) {
  using nb::arg;
  nb::class_<HeldInput>(module, "Input")
      .def_static("from_path", path_input, Spelled())
      .def_static("from_array", array_input, arg(), arg().none(), arg(), arg(), arg(), arg(), arg(),
                  arg(), Spelled());
  nb::class_<HeldJob>(module, "Job")
      .def(nb::init<std::vector<HeldInput>, const Options&>(), Spelled())
      .def_static("from_file", HeldJob::from_file, Spelled())
      .def("add_chain", &HeldJob::add_chain, arg(), arg().none().noconvert(), arg(), Spelled())
      .def("name_table", &HeldJob::name_table)
      .def("mark_as_part", &HeldJob::mark_as_part)
      .def("add_measurement", &HeldJob::add_measurement)
      .def("cells_to_measure", &HeldJob::to_measure, Released())
      .def("outline", &HeldJob::outlined, Spelled())
      .def("split", &HeldJob::split, Spelled())
      .def("for_part", &HeldJob::for_part, Spelled())
      .def("join", &HeldJob::join, Released());
  nb::class_<Watch>(module, "Watch")
      .def(nb::init<>())
      .def("stop", &Watch::stop)
      .def("is_stopped", &Watch::is_stopped)
      .def("progress", &Watch::progress);
  nb::class_<Engine>(module, "Engine")
      .def(nb::init<const std::string&>())
      .def(
          "plan",
          [](Engine& engine, const HeldJob& held, Watch& watch) {
            return to_json(engine.plan(held.job(), watch.callbacks()));
          },
          Released())
      .def(
          "measure",
          [](Engine& engine, const HeldJob& held, const Four& cells, Watch& watch) {
            return engine.measure(held.job(), rect_of(cells), watch.callbacks()).state;
          },
          Released())
      .def(
          "compute",
          [](Engine& engine, const HeldJob& held, Watch& watch) {
            return engine.run(held.job(), watch.callbacks()).warnings;
          },
          Released())
      .def(
          "run",
          [](Engine& engine, const HeldJob& held, Watch& watch) {
            return to_json(engine.run(held.job(), watch.callbacks()));
          },
          Released());
  module.def("merge", [](const std::vector<std::string>& states) {
    std::vector<Measurement> parts;
    parts.reserve(states.size());
    for (const std::string& state : states) parts.push_back({state});
    return merge(parts).state;
  });
  module.def(
      "list_devices", [] { return to_json(list_devices()); }, Released());
  module.def(
      "self_test", [](const std::string& device) { return to_json(self_test(device)); },
      Released());
  module.def(
      "choose_device", [](const std::string& wanted) { return choose_device(wanted).index; },
      Released());
}

void define_prepared_jobs(nb::module_& module) {
  nb::class_<PreparedJob>(module, "PreparedJob")
      .def_static(
          "of",
          [](const Engine& engine, const HeldJob& held) { return PreparedJob(engine, held.job()); },
          Released())
      .def("overviews", &PreparedJob::overviews)
      .def("take_warnings", &PreparedJob::take_warnings)
      .def("bands", [](const PreparedJob& job,
                       std::size_t output) { return bands_of(job.outputs().at(output)); })
      .def("grid", [](const PreparedJob& job,
                      int overview) { return grid_of(job.outputs(overview).at(0)); })
      .def(
          "cells_in",
          [](const PreparedJob& job, const std::array<double, 4>& box, const std::string& crs,
             int overview) {
            return tuple_of(job.cells_in({box[0], box[1], box[2], box[3]}, crs, overview));
          },
          Spelled())
      .def(
          "read",
          [](const PreparedJob& job, const Four& window, const std::vector<WrittenArray>& bands,
             int overview, Watch& watch) {
            job.read(rect_of(window), views_of(bands), overview, watch.callbacks());
          },
          Released())
      .def(
          "read_scaled",
          [](const PreparedJob& job, const Four& window, const std::vector<WrittenArray>& bands,
             Watch& watch) {
            job.read_scaled(rect_of(window), views_of(bands), watch.callbacks());
          },
          Released())
      .def(
          "read_box",
          [](const PreparedJob& job, const std::array<double, 4>& box,
             const std::vector<WrittenArray>& bands, Watch& watch) {
            job.read_box({box[0], box[1], box[2], box[3]}, views_of(bands), watch.callbacks());
          },
          Released());
}

}  // namespace
}  // namespace rasterproc::python

// NOLINTNEXTLINE(readability-*, modernize-*, performance-*): the macro is nanobind's
NB_MODULE(_native, module) {
  nb::set_leak_warnings(false);  // engines live until the process ends
  nb::register_exception_translator(rasterproc::python::translate);
  module.def("version", rasterproc::version);
  module.def("parse_bytes", rasterproc::parse_bytes);
  module.def("metres_per_unit", rasterproc::metres_per_unit);
  module.def("options", rasterproc::python::keyword_options);
  module.def("wkt_of", rasterproc::python::wkt_of);
  rasterproc::python::define_kernels(module);
  rasterproc::python::define_tables(module);
  rasterproc::python::define_jobs(module);
  rasterproc::python::define_prepared_jobs(module);
}
