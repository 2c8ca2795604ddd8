// A program that uses all of the C++ API of release 0.1.0, and checks what it gets.
// It runs in a folder that holds copies of inputs/ and kernels/.

#include <gdal.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iostream>
#include <rasterproc/rasterproc.hpp>
#include <set>

// Each header stays under its own name, too.
#include <rasterproc/export.h>

#include <rasterproc/device.hpp>
#include <rasterproc/engine.hpp>
#include <rasterproc/error.hpp>
#include <rasterproc/geometry.hpp>
#include <rasterproc/job.hpp>
#include <rasterproc/kernel.hpp>
#include <rasterproc/parts.hpp>
#include <rasterproc/process.hpp>
#include <rasterproc/raster.hpp>
#include <rasterproc/report.hpp>
#include <rasterproc/types.hpp>

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

namespace fs = std::filesystem;
namespace rp = rasterproc;
using Texts = std::vector<std::string>;

std::atomic<int> failures = 0;

void check(bool holds, const char* condition, int line) {
  if (holds) return;
  std::cerr << "line " << line << ": " << condition << "\n";
  ++failures;
}

bool is_near(double got, double wanted) { return std::abs(got - wanted) < 1e-3; }

bool has_key(const std::string& json, const std::string& key) {
  return json.find('"' + key + '"') != std::string::npos;
}

template <typename Action>
std::optional<rp::ErrorKind> failure_of(const Action& action) {
  try {
    action();
  } catch (const rp::Error& error) {
    return error.kind();
  }
  return std::nullopt;
}

constexpr rp::Size size{8, 6};
constexpr rp::GeoTransform two_metres{500'000, 2, 0, 5'000'000, 0, -2};

/// Rises by 2 with each column, which on cells of 2 m is a slope of 45 degrees.
std::vector<float> ramp() {
  std::vector<float> cells(size.area());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = static_cast<float>(i % size.width * 2);
  return cells;
}

rp::Step slope() { return {rp::Kernel::find("slope")}; }

rp::Job slope_of(const rp::Input& input, const rp::Output& output) {
  return {{input}, {{{slope()}, output}}};
}

double cell_of(const std::string& path, int x, int y) {
  GDALDatasetH dataset = GDALOpen(path.c_str(), GA_ReadOnly);
  double cell = NAN;
  if (dataset == nullptr) return cell;
  CHECK(GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Read, x, y, 1, 1, &cell, 1, 1, GDT_Float64,
                     0, 0) == CE_None);
  GDALClose(dataset);
  return cell;
}

// The functions named "..._in_order" give each member by its position and read it by its name.

void geometry_in_order() {
  const rp::Point point{1, 2};
  CHECK(point.x == 1 && point.y == 2 && point != rp::Point{});
  CHECK(size.width == 8 && size.height == 6 && size.area() == 48);
  const rp::Halo halo{3, 4};
  CHECK(halo.x == 3 && halo.y == 4 && halo != rp::Halo{});
  const rp::Rect rect{1, 2, 8, 6};
  CHECK(rect.x == 1 && rect.y == 2 && rect.width == 8 && rect.height == 6 && rect.size() == size);
  CHECK(rect.right() == 9 && rect.bottom() == 8 && rect.area() == 48);
  CHECK(!rect.empty() && rp::Rect{}.empty() && rect != rp::Rect{});
}

void kernel_info_in_order() {
  const rp::Range range{1, 100, false, true};
  CHECK(range.lowest == 1 && range.highest == 100 && !range.includes_lowest &&
        range.includes_highest && rp::to_string(range) == "(1, 100]");
  const rp::Parameter parameter{"n", rp::ParameterType::choice, "a", range, {"a", "b"}, "h"};
  CHECK(parameter.name == "n" && parameter.type == rp::ParameterType::choice &&
        parameter.default_value == "a" && parameter.range.value_or(rp::Range{}).highest == 100 &&
        parameter.choices.size() == 2 && parameter.help == "h");
  const rp::KernelInput input{"i", true, "h"};
  CHECK(input.name == "i" && input.missing_ok && input.help == "h");
  const rp::OutputClass entry{1, {2, 3, 4}, "l"};
  CHECK(entry.value == 1 && entry.colour[2] == 4 && entry.label == "l");
  const rp::KernelOutput output{"o", rp::PixelType::uint8, 9, 1, "p", "u", {entry}, "h"};
  CHECK(output.name == "o" && output.type == rp::PixelType::uint8 && output.nodata == 9 &&
        output.unit_of == 1U && output.unit_parameter == "p" && output.unit == "u" &&
        output.classes.size() == 1 && output.help == "h");
  const rp::KernelInfo info{"k", "a", {input}, {output}, {parameter}, "1", rp::Edge::clamp};
  CHECK(info.name == "k" && info.about == "a" && info.inputs[0].name == "i" &&
        info.outputs[0].name == "o" && info.parameters[0].name == "n" && info.halo == "1" &&
        info.edge == rp::Edge::clamp);
}

void rasters_in_order() {
  const rp::Georeference place{two_metres, "EPSG:32632"};
  CHECK(place.transform == two_metres && place.crs == "EPSG:32632");
  const rp::BandInfo band{rp::PixelType::int16, std::int64_t{-1}, 2, 3, "m", "d"};
  CHECK(band.type == rp::PixelType::int16 && band.nodata == rp::NoData{std::int64_t{-1}} &&
        band.scale == 2 && band.offset == 3 && band.unit == "m" && band.description == "d");
  const rp::RasterInfo raster{size, {band}, place};
  CHECK(raster.size == size && raster.bands.size() == 1 && raster.georeference.crs == place.crs);

  std::array<std::int16_t, 60> cells{};
  const rp::View view(cells.data(), size, 10);
  CHECK(view.data == cells.data() && view.type == rp::pixel_type_of<std::int16_t>() &&
        view.size == size && view.row_bytes == 20 && view.cell_bytes == 2);
  const rp::BasicView<const void> upturned(&cells[50], rp::PixelType::int16, size, -20, 2);
  const rp::ConstView constant = view;
  CHECK(upturned.address(1, 5) == constant.address(1, 0));

  const rp::Array::Piece piece{{1, 2}, {30, 40}};
  CHECK(piece.origin.y == 2 && piece.raster.width == 30);
  const rp::Array array{constant, place, upturned, 2, 3, "m", piece};
  CHECK(array.cells.data == view.data && array.georeference.crs == place.crs &&
        array.mask.value_or(constant).row_bytes == -20 && array.scale == 2 && array.offset == 3 &&
        array.unit == "m" && array.piece.has_value());
  CHECK(rp::GdalDataset{cells.data()}.handle == cells.data());
}

void job_in_order() {
  const rp::Input input{"in.tif", 2, 7.0, {"A=B"}};
  CHECK(std::get<std::string>(input.from) == "in.tif" && input.band == 2 &&
        input.nodata == rp::NoData{7.0} && input.open_options == Texts{"A=B"} &&
        input.name() == "in.tif");
  const rp::Step step{
      rp::Kernel::find("slope"), {{"unit", "percent"}}, {"slope"}, rp::Edge::clamp, rp::Halo{1, 2}};
  CHECK(step.kernel.info().name == "slope" && step.parameters.at("unit") == rp::Value{"percent"} &&
        step.outputs == Texts{"slope"} && step.edge == rp::Edge::clamp &&
        step.halo == rp::Halo{1, 2});
  const rp::Resources resources{1, 2, size, 3, rp::Storage::image, rp::Precision::float64};
  CHECK(resources.device_memory_bytes == 1U && resources.host_memory_bytes == 2U &&
        resources.tile == size && resources.threads == 3 &&
        resources.storage == rp::Storage::image && resources.precision == rp::Precision::float64);

  // One flag at a time, so that two cannot change places unnoticed.
  for (int set = 0; set < 4; ++set) {
    const std::array is{set == 0, set == 1, set == 2, set == 3};
    const rp::NoData nodata = std::uint64_t{9};
    const rp::Output output{"out.tif", "COG",   {"C=D"}, rp::PixelType::uint8, nodata, is[0], is[1],
                            is[2],     "p.png", is[3]};
    CHECK(std::get<std::string>(output.to) == "out.tif" && output.format == "COG" &&
          output.creation_options == Texts{"C=D"} && output.type == rp::PixelType::uint8 &&
          output.nodata == nodata && output.preview == "p.png" && output.name() == "out.tif");
    CHECK(std::array{output.mask, output.overwrite, output.compress, output.sync} == is);
    const rp::Chain chain{{step}, output};
    CHECK(chain.steps.size() == 1 && chain.output.format == "COG");
    const rp::Job job{{input}, {chain}, rp::Rect{1, 2, 3, 4}, resources, is[0], is[1], is[2]};
    CHECK(job.inputs.size() == 1 && job.chains.size() == 1 && job.window == rp::Rect{1, 2, 3, 4} &&
          job.resources.threads == 3);
    CHECK(std::array{job.check, job.resume, job.keeps_unfinished, is[3]} == is);
  }

  const rp::Outline outline{size, {1, 2, 3, 4}, {5, 6}, {{size, {}}}, {"w"}, true};
  CHECK(outline.raster == size && outline.window.x == 1 && outline.halo.x == 5 &&
        outline.outputs.size() == 1 && outline.warnings == Texts{"w"} && outline.uses_ground);
  const rp::Part part{{1, 2, 3, 4}, "p.tif", true};
  CHECK(part.window.y == 2 && part.path == "p.tif" && part.is_finished);
  const rp::Progress progress{1, 2};
  CHECK(progress.done_cells == 1 && progress.total_cells == 2);
}

rp::DeviceInfo device_in_order() {
  rp::DeviceInfo device{
      1, "n", rp::DeviceType::gpu, "v", "p", "d", "u", 2, 3, true, size, false, 4, 5, 6, true};
  CHECK(device.index == 1 && device.name == "n" && device.type == rp::DeviceType::gpu &&
        device.vendor == "v" && device.platform == "p" && device.driver == "d" &&
        device.unusable == "u" && device.memory_bytes == 2 &&
        device.largest_allocation_bytes == 3 && device.shares_host_memory &&
        device.largest_image == size && !device.has_double && device.compute_units == 4 &&
        device.largest_work_group == 5 && device.local_memory_bytes == 6 &&
        device.may_have_watchdog);
  return device;
}

rp::Plan plan_in_order() {
  const rp::Bill bill{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  CHECK(bill.planes == 1 && bill.staging == 2 && bill.tables == 3 && bill.rounding == 4 &&
        bill.private_memory == 5 && bill.device_total == 6 && bill.decoded_blocks == 7 &&
        bill.pending_blocks == 8 && bill.codecs == 9 && bill.host_total == 10);
  const rp::Occupancy occupancy{size, "l", 1, "s", 2, "b", 3, true};
  CHECK(occupancy.work_group == size && occupancy.work_group_limited_by == "l" &&
        occupancy.private_bytes == 1 && occupancy.private_source == "s" &&
        occupancy.concurrent_items == 2 && occupancy.concurrency_basis == "b" &&
        occupancy.running_groups == 3 && occupancy.local_memory_limits_groups);
  rp::Plan plan{device_in_order(),
                rp::Storage::image,
                rp::Precision::float64,
                size,
                {1, 2, 3, 4},
                {5, 6},
                {7, 8},
                9,
                10,
                11,
                12,
                0.5,
                occupancy,
                "l",
                bill,
                13,
                14};
  CHECK(plan.device.index == 1 && plan.storage == rp::Storage::image &&
        plan.precision == rp::Precision::float64 && plan.raster == size && plan.window.x == 1 &&
        plan.tile.width == 5 && plan.halo.x == 7 && plan.tiles == 9 && plan.panels == 10 &&
        plan.slots == 11 && plan.threads == 12 && plan.halo_share == 0.5 &&
        plan.occupancy.running_groups == 3 && plan.limited_by == "l" && plan.bill.codecs == 9 &&
        plan.device_ceiling_bytes == 13 && plan.host_ceiling_bytes == 14);
  return plan;
}

void report_in_order() {
  const rp::Seconds seconds{1, 2, 3, 4, 5, 6, 7, 8};
  CHECK(seconds.total == 1 && seconds.read == 2 && seconds.upload == 3 && seconds.kernel == 4 &&
        seconds.download == 5 && seconds.write == 6 && seconds.overlap == 7 &&
        seconds.longest_launch == 8);
  const rp::Outcome outcome{1, 2, 3, 4, 5, 6, seconds};
  CHECK(outcome.tiles_computed == 1 && outcome.tiles_skipped == 2 && outcome.blocks_decoded == 3 &&
        outcome.replans == 4 && outcome.launches == 5 && outcome.peak_device_bytes == 6 &&
        outcome.seconds.read == 2);
  const rp::Report report{plan_in_order(), outcome, {"w"}};
  CHECK(report.plan.tiles == 9 && report.outcome.has_value() && report.warnings == Texts{"w"});
  CHECK(has_key(rp::to_json(report), "tiles_computed"));
}

/// Designators must come in the order of the members.
void members_by_designator() {
  const rp::Job job{
      .inputs = {{.from = "in.tif", .band = rp::Input::all_bands, .open_options = {"A=B"}}},
      .chains = {{.steps = {{.kernel = rp::Kernel::find("slope"), .edge = rp::Edge::mirror}},
                  .output = {.to = "out.tif", .overwrite = true, .sync = true}}},
      .resources = {.tile = size, .precision = rp::Precision::float32},
      .resume = true};
  CHECK(job.resume && !job.check && !job.keeps_unfinished && !job.window);
  CHECK(!job.chains[0].output.mask && !job.chains[0].output.compress);
  CHECK(rp::Input{"in.tif"}.band == 1 && rp::BandInfo{}.scale == 1);
}

void spellings() {
  using enum rp::PixelType;
  const std::map<std::string, rp::PixelType> types{
      {"uint8", uint8},     {"int8", int8},      {"uint16", uint16}, {"int16", int16},
      {"uint32", uint32},   {"int32", int32},    {"uint64", uint64}, {"int64", int64},
      {"float32", float32}, {"float64", float64}};
  for (const auto& [name, type] : types)
    CHECK(rp::to_string(type) == name && rp::parse_pixel_type(name) == type);
  CHECK(rp::parse_pixel_type("Byte") == uint8 && rp::pixel_type_of<double>() == float64);
  const std::map<std::string, rp::ParameterType> parameters{
      {"int", rp::ParameterType::integer},       {"float", rp::ParameterType::real},
      {"bool", rp::ParameterType::boolean},      {"choice", rp::ParameterType::choice},
      {"distance", rp::ParameterType::distance}, {"matrix", rp::ParameterType::matrix}};
  for (const auto& [name, type] : parameters) CHECK(rp::to_string(type) == name);
  CHECK(rp::to_string(rp::Edge::nodata) == "nodata" && rp::to_string(rp::Edge::clamp) == "clamp" &&
        rp::to_string(rp::Edge::mirror) == "mirror");
  CHECK(rp::to_string(rp::Storage::image) == "image" &&
        rp::to_string(rp::Storage::buffer) == "buffer");
  CHECK(rp::to_string(rp::Precision::float32) == "single" &&
        rp::to_string(rp::Precision::float64) == "double");
  CHECK(rp::to_string(rp::DeviceType::gpu) == "gpu" && rp::to_string(rp::DeviceType::cpu) == "cpu");
  CHECK(rp::parse_bytes("1.5K") == 1536 && rp::format_bytes(3ULL << 29) == "1.5 GiB");
  CHECK(rp::nearest_name("slpoe", {"aspect", "slope"}) == "slope");
  CHECK(!rp::version().empty());
}

void options_as_text() {
  rp::Input input{"in.tif"};
  rp::set_option(input, "band", "all");
  rp::set_option(input, "src-nodata", "0.5");
  rp::set_option(input, "oo", "A=B");
  CHECK(input.band == rp::Input::all_bands && input.nodata == rp::NoData{0.5} &&
        input.open_options == Texts{"A=B"});

  rp::Step step = slope();
  rp::set_option(step, "param", "z-factor=2");
  rp::set_option(step, "outputs", "a,b");
  rp::set_option(step, "edge", "mirror");
  rp::set_option(step, "halo", "1,2");
  CHECK(step.parameters.contains("z_factor") && step.outputs == Texts{"a", "b"} &&
        step.edge == rp::Edge::mirror && step.halo == rp::Halo{1, 2});

  using Options = std::map<std::string, std::string>;
  rp::Output output{"out.tif"};
  const Options of_output{{"of", "COG"},       {"co", "C=D"},        {"ot", "Int16"},
                          {"nodata", "none"},  {"compress", "true"}, {"overwrite", "true"},
                          {"preview", "p.png"}};
  for (const auto& [name, value] : of_output) rp::set_option(output, name, value);
  CHECK(output.format == "COG" && output.creation_options == Texts{"C=D"} &&
        output.type == rp::PixelType::int16 && output.mask && output.compress && output.overwrite &&
        output.preview == "p.png");

  rp::Job job;
  const Options of_job{{"window", "1,2,3,4"},   {"device-memory", "1K"}, {"host-memory", "2K"},
                       {"tile", "8x6"},         {"threads", "3"},        {"storage", "image"},
                       {"precision", "double"}, {"check", "true"},       {"resume", "true"}};
  for (const auto& [name, value] : of_job) rp::set_option(job, name, value);
  const rp::Resources& given = job.resources;
  CHECK(job.window == rp::Rect{1, 2, 3, 4} && given.device_memory_bytes == 1024U &&
        given.host_memory_bytes == 2048U && given.tile == size && given.threads == 3 &&
        given.storage == rp::Storage::image && given.precision == rp::Precision::float64 &&
        job.check && job.resume);
  CHECK(failure_of([&] { rp::set_option(job, "no-such-option", "1"); }) == rp::ErrorKind::usage);
}

void kernels() {
  const rp::Kernel lean = rp::Kernel::from_file("lean.cl");
  const rp::KernelInfo& info = lean.info();
  CHECK(info.name == "lean.cl" && info.inputs[0].missing_ok && info.outputs[0].unit_of == 0U &&
        !info.outputs[0].type && info.outputs[1].unit == "step" && info.halo == "span, 0" &&
        info.parameters[3].choices == Texts{"right", "left"});
  CHECK(rp::Kernel::find("types.cl").info().outputs[0].classes[1].label == "high ground");
  CHECK(rp::Kernel::find("plain_bare.cl", "staged").info().parameters.empty());
  CHECK(rp::Kernel::from_file(fs::path("plain_bare.cl"), "rise").info().parameters.size() == 3);
  const std::string source = "kernel void k(read_only image2d_t a, write_only image2d_t b) {}";
  CHECK(rp::Kernel::from_source(source).info().inputs.size() == 1);
  CHECK(rp::Kernel::from_source(source, "mine", "k").info().name == "mine");
  CHECK(rp::Kernel::from_expression("A - B").info().inputs.size() == 2);
  CHECK(rp::Kernel::built_ins().size() >= 15);
  CHECK(has_key(rp::to_json(lean), "parameters"));
  CHECK(has_key(rp::to_json(rp::Kernel::built_ins()), "hillshade"));
}

void devices() {
  const std::vector<rp::DeviceInfo> all = rp::list_devices();
  const rp::DeviceInfo chosen = rp::choose_device();
  CHECK(all.at(chosen.index).name == chosen.name && chosen.unusable.empty());
  CHECK(rp::choose_device(std::to_string(chosen.index)).index == chosen.index);
  CHECK(has_key(rp::to_json(all), "memory_bytes") && !rp::driver_advice().empty());
}

void memory(rp::Engine& engine) {
  const std::vector<float> heights = ramp();
  std::vector<std::uint8_t> is_valid(heights.size(), 1);
  is_valid[3] = 0;
  const rp::Array scaled{.cells = {heights.data(), size},
                         .mask = rp::ConstView(is_valid.data(), size),
                         .scale = 3,
                         .offset = 10};
  const rp::Step lean{
      rp::Kernel::find("lean.cl"),
      {{"gain", 0.5}, {"span", std::int64_t{2}}, {"negated", true}, {"side", "left"}},
      {"rise", "fall"}};
  std::vector<float> rise(heights.size());
  std::vector<float> fall(heights.size());
  std::vector<std::uint8_t> mask(heights.size());
  const std::vector<rp::View> views{{rise.data(), size}, {fall.data(), size}, {mask.data(), size}};
  engine.run({{{scaled}}, {{{lean}, {.to = views, .mask = true}}}});
  CHECK(rise[2] == 6 && fall[2] == 6 && mask[2] == 255 && mask[1] == 0 && mask[3] == 0);

  const rp::Array piece{.cells = {heights.data(), size},
                        .georeference = {two_metres, "EPSG:32632"},
                        .unit = "ft",
                        .piece = rp::Array::Piece{{100, 200}, {1000, 1000}}};
  float degrees = 0;
  rp::Job job = slope_of({piece}, {rp::View(&degrees, {1, 1})});
  job.window = rp::Rect{103, 202, 1, 1};
  engine.run(job);
  CHECK(is_near(degrees, 16.9512));

  const rp::Outline outline = rp::outline(job);
  CHECK(outline.raster == rp::Size{1000, 1000} && outline.window == job.window &&
        outline.halo == rp::Halo{1, 1} && outline.outputs.at(0).bands.at(0).unit == "degree" &&
        outline.uses_ground && has_key(rp::to_json(outline), "uses_ground"));
}

/// Overrides only what it must.
struct Ramp : rp::Source {
  [[nodiscard]] rp::RasterInfo info() const override {
    return {size, {{rp::PixelType::float32}}, {two_metres, "EPSG:32632"}};
  }
  void read(int /*band*/, const rp::Rect& cells, const rp::View& into) override {
    for (std::int64_t y = 0; y < cells.height; ++y)
      for (std::int64_t x = 0; x < cells.width; ++x)
        *static_cast<float*>(into.address(x, y)) = static_cast<float>(2 * (cells.x + x));
  }
};

struct BlockedRamp : Ramp {
  [[nodiscard]] rp::Size block() const override { return {4, 4}; }
  [[nodiscard]] bool is_thread_safe() const override { return true; }
};

/// Overrides only what it must.
struct Counter : rp::Sink {
  void write(int band, const rp::Rect& cells, const rp::ConstView& from) override {
    CHECK(band == 1);
    for (std::int64_t y = 0; y < cells.height; ++y)
      for (std::int64_t x = 0; x < cells.width; ++x)
        diagonal_cells += is_near(*static_cast<const float*>(from.address(x, y)), 45) ? 1 : 0;
  }
  int diagonal_cells = 0;
};

struct FramedCounter : Counter {
  void begin(const rp::RasterInfo& output) override { has_begun = output.size == size; }
  void finish() override { has_finished = true; }
  bool has_begun = false;
  bool has_finished = false;
};

void sources_and_sinks(rp::Engine& engine) {
  Ramp source;
  Counter sink;
  engine.run(slope_of({&source}, {&sink}));
  CHECK(sink.diagonal_cells == 24 && source.block().area() > 0 && !source.is_thread_safe());

  BlockedRamp blocked;
  FramedCounter framed;
  engine.run(slope_of({&blocked}, {&framed}));
  CHECK(framed.diagonal_cells == 24 && framed.has_begun && framed.has_finished);
}

void datasets_and_files(rp::Engine& engine) {
  Ramp source;
  engine.run({{{&source}}, {{{{rp::Kernel::from_expression("A")}}, {"ramp.tif"}}}});
  GDALDatasetH from = GDALOpen("ramp.tif", GA_ReadOnly);
  GDALDatasetH to =
      GDALCreate(GDALGetDriverByName("GTiff"), "held.tif", 8, 6, 1, GDT_Float32, nullptr);
  engine.run(slope_of({rp::GdalDataset{from}}, {rp::GdalDataset{to}}));
  GDALClose(from);
  GDALClose(to);
  CHECK(is_near(cell_of("held.tif", 3, 3), 45));

  const rp::Output bytes{
      "held.tif", "GTiff", {"BIGTIFF=YES"}, rp::PixelType::uint8, 200.0, false, true, true,
      "held.png", true};
  const rp::Report report = engine.run(slope_of({"ramp.tif"}, bytes));
  CHECK(cell_of("held.tif", 3, 3) == 45 && cell_of("held.tif", 0, 0) == 200);
  CHECK(fs::exists("held.png") && report.outcome.value_or(rp::Outcome{}).tiles_computed == 1);
}

void callbacks(rp::Engine& engine) {
  std::vector<float> heights = ramp();
  heights[0] = -9999;  // looks like nodata that is not declared, which earns a warning
  const rp::Job job = slope_of({rp::Array{{heights.data(), size}}}, {"watched.tif"});
  const rp::Report planned = engine.plan(job);
  CHECK(!planned.outcome && planned.plan.raster == size && !fs::exists("watched.tif"));

  std::atomic<std::int64_t> tiles = 0;
  std::atomic<bool> is_done = false;
  std::atomic<std::size_t> warnings = 0;
  const rp::Callbacks in_order{
      [&](const rp::Plan& plan) { tiles = plan.tiles; },
      [&](const rp::Progress& now) { is_done = now.done_cells == now.total_cells; },
      [&](const std::string& /*text*/) { ++warnings; }, [] { return false; }};
  CHECK(in_order.on_plan && in_order.on_progress && in_order.on_warning && in_order.should_stop);
  CHECK(engine.plan(job, {}).plan.tiles == 1);
  const rp::Report report = engine.run(job, in_order);
  CHECK(tiles == 1 && is_done && warnings > 0 && warnings == report.warnings.size());
}

void stopping_and_resuming(rp::Engine& engine) {
  rp::Job job = slope_of({"ramp.tif"}, {"resumed.tif"});
  job.keeps_unfinished = true;
  std::atomic<bool> has_begun = false;
  const rp::Callbacks stopping{.on_plan = [&](const rp::Plan& /*plan*/) { has_begun = true; },
                               .should_stop = [&] { return has_begun.load(); }};
  CHECK(failure_of([&] { engine.run(job, stopping); }) == rp::ErrorKind::cancelled);
  CHECK(!fs::exists("resumed.tif"));
  job.resume = true;
  engine.run(job);
  CHECK(is_near(cell_of("resumed.tif", 3, 3), 45));
  CHECK(rp::unfinished_folder("resumed.tif").filename() == "resumed.tif.rasterproc-partial");
}

void parts(rp::Engine& engine) {
  const rp::Job job = slope_of({"ramp.tif"}, {"joined.vrt"});
  const std::vector<rp::Part> all = rp::split_job(job, {4, 6});
  CHECK(all.size() == 2 && all.at(1).window == rp::Rect{4, 0, 4, 6} && !all[1].is_finished);
  for (const rp::Part& part : all) engine.run(rp::job_for_part(job, part));
  CHECK(fs::exists(all[0].path) && rp::split_job(job, {4, 6})[0].is_finished);
  rp::join_parts(job, {4, 6});
  CHECK(is_near(cell_of("joined.vrt", 4, 3), 45));
}

void errors(rp::Engine& engine) {
  using enum rp::ErrorKind;
  CHECK(std::set{usage, kernel, input, output, budget, exhausted, device, cancelled}.size() == 8);
  const rp::Error error(exhausted, "mine");
  const std::runtime_error& base = error;
  CHECK(error.kind() == exhausted && std::string(base.what()) == "mine");

  CHECK(failure_of([] { rp::parse_bytes("much"); }) == usage);
  CHECK(failure_of([] { rp::Kernel::from_source("//! rasterproc 1\n//! 42\n"); }) == kernel);
  CHECK(failure_of([&] { engine.run(slope_of({"absent.tif"}, {"out.tif"})); }) == input);
  CHECK(failure_of([&] { engine.run(slope_of({"dem.tif"}, {"absent/out.tif"})); }) == output);
  rp::Job job = slope_of({"dem.tif"}, {"out.tif"});
  CHECK(failure_of([&] { rp::Engine("no such device").run(job); }) == device);
  job.resources.device_memory_bytes = 1;
  CHECK(failure_of([&] { engine.run(job); }) == budget);
}

void process_settings() {
  rp::limit_cpu_device_threads(std::nullopt);
  rp::limit_cpu_device_threads(2);
  rp::enlarge_thread_stacks();
  rp::set_gdal_cache_bytes(1 << 25);
  CHECK(GDALGetCacheMax64() == 1 << 25);
  CHECK(rp::terminal_columns().value_or(0) >= 0);
}

}  // namespace

int main() {
  try {
    process_settings();
    GDALAllRegister();
    for (const auto part :
         {geometry_in_order, kernel_info_in_order, rasters_in_order, job_in_order, report_in_order,
          members_by_designator, spellings, options_as_text, kernels, devices})
      part();

    rp::Engine first("auto");
    rp::Engine second(std::move(first));
    rp::Engine engine;
    engine = std::move(second);
    for (const auto part : {memory, sources_and_sinks, datasets_and_files, callbacks,
                            stopping_and_resuming, parts, errors})
      part(engine);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  return failures == 0 ? 0 : 1;
}
