// A program that uses what release 0.2.0 added to the C++ API, and checks what it gets.
// It runs in a folder that holds copies of inputs/, kernels/ and jobs/, and of 0.1.0's files.

#include <gdal.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iostream>
#include <rasterproc/rasterproc.hpp>

// Each header stays under its own name, too.
#include <rasterproc/options.hpp>
#include <rasterproc/parts.hpp>
#include <rasterproc/prepared.hpp>
#include <rasterproc/self_test.hpp>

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

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

template <typename Action>
std::optional<rp::Error> failure_of(const Action& action) {
  try {
    action();
  } catch (const rp::Error& error) {
    return error;
  }
  return std::nullopt;
}

rp::Step slope() { return {rp::Kernel::find("slope")}; }

double cell_of(const std::string& path, int x, int y) {
  GDALDatasetH dataset = GDALOpen(path.c_str(), GA_ReadOnly);
  double cell = NAN;
  if (dataset == nullptr) return cell;
  CHECK(GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Read, x, y, 1, 1, &cell, 1, 1, GDT_Float64,
                     0, 0) == CE_None);
  GDALClose(dataset);
  return cell;
}

/// The slope of dem.tif at column 12 of row 6, beside the seam of tiles/.
constexpr double seam_slope = 54.8227;

// The functions named "..._in_order" give each member by its position and read it by its name.

void job_in_order() {
  const rp::Input input{"a.tif", 1, {}, {}, true, "ground", rp::Resampling::cubic};
  CHECK(input.band_is_chosen && input.known_as == "ground");
  CHECK(input.resampling == rp::Resampling::cubic);

  const rp::Step step{slope().kernel, {}, {}, {}, {}, 3, "steep", {"ground"}};
  CHECK(step.channels == 3 && step.known_as == "steep" && step.from == Texts{"ground"});

  const rp::Output output{"b.tif", {}, {}, {}, {}, false, false, false, {}, false, true};
  CHECK(output.stats && !output.sync);

  const rp::Resolution resolution{rp::Resolution::Rule::given, 1, 2};
  CHECK(resolution.rule == rp::Resolution::Rule::given && resolution.x == 1 && resolution.y == 2);
  const rp::GridRequest grid{"c.tif", "EPSG:3857", resolution, rp::Coverage::union_of_all};
  CHECK(grid.like == "c.tif" && grid.crs == "EPSG:3857" && grid.resolution.has_value());
  CHECK(grid.extent == rp::Coverage::union_of_all);
  const rp::BoundingBox box{1, 2, 3, 4};
  CHECK(box.x_min == 1 && box.y_min == 2 && box.x_max == 3 && box.y_max == 4);

  const rp::Job job{{},    {},   {},  {},    false, false, false,
                    false, grid, box, "crs", "cut", "dir", true};
  CHECK(job.grid.like == "c.tif" && job.bbox.has_value() && job.bbox_crs == "crs");
  CHECK(job.cutline == "cut" && job.temp_dir == "dir" && job.true_ground);
}

void results_in_order() {
  const rp::BandInfo band{rp::PixelType::uint8, {}, 1, 0, {}, {}, {{7, {1, 2, 3}, "sea"}}, "Red"};
  CHECK(band.classes.at(0).label == "sea" && band.colour_meaning == "Red");
  const rp::Binding binding{"a", "b", "c"};
  CHECK(binding.kernel == "a" && binding.argument == "b" && binding.meaning == "c");
  const rp::OutputSize size{"a", 1, true};
  CHECK(size.name == "a" && size.bytes == 1 && size.is_compressed);
  const rp::OperationPlan operation{"a", {1, 2}, 3, 4, 5};
  CHECK(operation.name == "a" && operation.tile == rp::Size{1, 2} && operation.threads == 3);
  CHECK(operation.sweeps == 4 && operation.host_bytes == 5);

  const rp::SelfTestResult result{"a", "b", rp::Storage::image, rp::Precision::float64, "c"};
  CHECK(result.kernel == "a" && result.arguments == "b" && result.fault == "c");
  CHECK(result.storage == rp::Storage::image && result.precision == rp::Precision::float64);
  const rp::SelfTest test{{}, {result}, {"d"}};
  CHECK(test.device.most_read_images > 0 && test.device.most_written_images > 0);
  CHECK(test.results.size() == 1 && test.warnings == Texts{"d"} && !test.passed());
  CHECK(has(rp::to_json(test), "\"passed\""));
  const auto failure = failure_of([] { return rp::self_test("no such device"); });
  CHECK(failure && failure->kind() == rp::ErrorKind::device);
}

void options_as_text() {
  rp::Input input{"a.tif"};
  rp::set_option(input, "name", "ground");
  rp::set_option(input, "resampling", "mode");
  CHECK(input.known_as == "ground" && input.resampling == rp::Resampling::mode);
  using enum rp::Resampling;
  Texts methods;
  for (const rp::Resampling method : {nearest, bilinear, cubic, average, mode})
    methods.emplace_back(rp::to_string(method));
  CHECK(methods == Texts{"nearest", "bilinear", "cubic", "average", "mode"});

  rp::Step step = slope();
  rp::set_option(step, "as", "steep");
  rp::set_option(step, "from", "a,b");
  rp::set_option(step, "channels", "4");
  CHECK(step.known_as == "steep" && step.from == Texts{"a", "b"} && step.channels == 4);

  rp::Output output{"b.tif"};
  rp::set_option(output, "stats", "true");
  CHECK(output.stats);

  rp::Job job;
  rp::set_option(job, "resolution", "lowest");
  CHECK(job.grid.resolution && job.grid.resolution->rule == rp::Resolution::Rule::lowest);
  rp::set_option(job, "extent", "intersection");
  rp::set_option(job, "true-ground", "true");
  CHECK(job.grid.extent == rp::Coverage::intersection && job.true_ground);
}

void options_as_data() {
  const auto option = [](std::string_view name) {
    const auto found = std::ranges::find(rp::options(), name, &rp::Option::name);
    if (found == rp::options().end()) throw std::runtime_error("no option " + std::string(name));
    return *found;
  };
  const rp::Option crs = option("dst-crs");
  CHECK(crs.group == rp::Option::Group::grid && crs.takes == rp::Option::Takes::one);
  CHECK(!crs.value.empty() && !crs.help.empty() && crs.python == "dst_crs" && !crs.cpp.empty());
  rp::Job job;
  std::get<rp::Option::Setter<rp::Job>>(crs.set)(job, "EPSG:3857");
  CHECK(job.grid.crs == "EPSG:3857");
  CHECK(option("resampling").takes == rp::Option::Takes::one_per_input);

  const rp::ScopedSpelling spelling(rp::Spelling::command_line);
  const auto failure = failure_of([] {
    return rp::outline(
        {{{"dem.tif"}, {"coarse.tif"}}, {{{{rp::Kernel::from_expression("A + B")}}, {"out.tif"}}}});
  });
  CHECK(failure && has(failure->what(), "--extent"));
}

void kernels() {
  const auto info = [](const char* name) { return rp::Kernel::find(name).info(); };
  CHECK(info("series").inputs.at(0).is_stack && !info("slope").inputs.at(0).is_stack);
  CHECK(info("painted.cl").is_picture && info("distance").is_operation);
  CHECK(info("graded.cl").outputs.at(1).is_like_input);
  CHECK(info("placed.cl").parameters.at(1).is_optional);

  using enum rp::ParameterType;
  const auto type = [&](const char* name, std::size_t i) {
    return info(name).parameters.at(i).type;
  };
  CHECK(type("painted.cl", 0) == interval && type("painted.cl", 1) == ramp);
  CHECK(type("graded.cl", 0) == classes && type("graded.cl", 1) == list);
  CHECK(type("placed.cl", 0) == day && type("placed.cl", 2) == time);
  CHECK(type("placed.cl", 4) == length && rp::to_string(length) == "length");
}

void outlines() {
  const auto outline = [](const char* input, const rp::Step& step) {
    return rp::outline({{{input}}, {{{step}, {"out.tif"}}}});
  };
  CHECK(outline("globe.tif", slope()).wraps && !outline("dem.tif", slope()).wraps);
  const rp::Step grading{rp::Kernel::find("graded.cl"), {{"grades", "grades.csv"}}};
  const rp::Outline graded = rp::outline({{{"dem.tif"}, {"bands.tif"}}, {{{grading}, {"a.tif"}}}});
  CHECK(graded.outputs.at(0).bands.at(0).classes.at(1).label == "hill");
  const rp::Outline picture = outline("dem.tif", {rp::Kernel::find("color_relief")});
  CHECK(picture.outputs.at(0).bands.at(3).colour_meaning == "Alpha");

  const rp::Outline common = rp::outline(
      {.inputs = {{"dem.tif"}, {.from = "coarse.tif", .resampling = rp::Resampling::bilinear}},
       .chains = {{{{rp::Kernel::from_expression("A - B")}}, {"out.tif"}}},
       .grid = {.resolution = rp::Resolution{rp::Resolution::Rule::highest},
                .extent = rp::Coverage::intersection}});
  CHECK(common.raster == rp::Size{14, 10});
}

void whole_jobs(rp::Engine& engine) {
  const rp::Report report =
      engine.run({.inputs = {{.from = "tiles/*.tif", .known_as = "ground"}},
                  .chains = {{{{.kernel = slope().kernel, .known_as = "steep", .from = {"ground"}},
                               {rp::Kernel::from_expression("steep + ground")}},
                              {.to = "sum/{name}.tif", .stats = true}}},
                  .temp_dir = "."});
  CHECK(is_near(cell_of("sum/east.tif", 0, 6), seam_slope + cell_of("dem.tif", 12, 6)));
  CHECK(report.plan.outputs.size() == 2 && report.outcome && report.outcome->valid_cells == 195);

  const rp::Plan plan =
      engine
          .plan({{{"dates/"}},
                 {{{{rp::Kernel::find("series")}, {rp::Kernel::find("regions")}}, {"out.tif"}}}})
          .plan;
  CHECK(plan.layers.size() == 3 && plan.operations.at(0).name == "regions");
  CHECK(plan.temporary_bytes > 0 && plan.bindings.empty() && plan.advice.empty());
  CHECK(plan.device.shares_host_memory || !plan.host_ceiling_covers_device);

  CHECK(rp::unfinished_folder("a.tif", "scratch").filename() == "a.tif.rasterproc-partial");
  const fs::path scratch = fs::absolute("scratch");
  CHECK(rp::unfinished_folder("/vsis3/maps/a.tif", scratch).string().starts_with(scratch.string()));
}

void stacks_and_pictures_in_memory(rp::Engine& engine) {
  const float low = 10;
  const float high = 30;
  std::vector<std::uint8_t> colour(4);
  std::vector<rp::View> bands;
  bands.reserve(colour.size());
  for (std::uint8_t& part : colour) bands.emplace_back(&part, rp::Size{1, 1});
  const rp::Step painting{rp::Kernel::find("color_relief"),
                          {{"ramp", "0% 0 0 0; 100% 200 100 0"}, {"range", "0,40"}}};
  engine.run({{{rp::Array{{&low, {1, 1}}}}, {rp::Array{{&high, {1, 1}}}}},
              {{{{rp::Kernel::find("series")}, painting}, {bands}}}});
  CHECK(colour == std::vector<std::uint8_t>{100, 50, 0, 255});
}

void prepared_jobs(rp::Engine& engine) {
  const rp::PreparedJob prepared(engine, {.inputs = {{"tiles/"}}, .chains = {{{slope()}, {}}}});
  prepared.compile();
  CHECK(prepared.outputs().at(0).size == rp::Size{20, 14});
  const rp::Rect cells = prepared.cells_in({500'024.5, 4'999'986.5, 500'025.5, 4'999'987.5});
  CHECK(cells == rp::Rect{12, 6, 1, 1});
  float degrees = 0;
  prepared.read(cells, {{&degrees, {1, 1}}});
  CHECK(is_near(degrees, seam_slope) && prepared.take_warnings().empty());
  const auto stopped = failure_of([&] {
    prepared.read(cells, {{&degrees, {1, 1}}}, 0, {.should_stop = [] { return true; }});
  });
  CHECK(stopped && stopped->kind() == rp::ErrorKind::cancelled);

  const rp::PreparedJob fine(engine, {.inputs = {{"dem.tif"}},
                                      .chains = {{{slope()}, {}}},
                                      .grid = {.resolution = {{.x = 0.0625, .y = 0.0625}}}});
  CHECK(fine.overviews() >= 1 && fine.outputs(1).at(0).size == rp::Size{320, 224});
  CHECK(fine.cells_in({500'000, 4'999'999, 500'001, 5'000'000}, "EPSG:32632", 1).width == 8);
  degrees = NAN;
  fine.read({200, 104, 1, 1}, {{&degrees, {1, 1}}}, /*overview=*/1);
  CHECK(degrees >= 0);
}

void job_files(rp::Engine& engine) {
  const rp::Job job = rp::read_job_file("jobs/clipped.rasterproc");
  CHECK(job.chains.at(0).steps.at(0).kernel.info().name == "slope" && !job.cutline.empty());
  CHECK(rp::PreparedJob(engine, job).outputs().at(0).size == rp::Size{16, 12});
  CHECK(failure_of([] { return rp::read_job_file("jobs/source.rasterproc"); }).has_value());

  engine.run({{{"@tiles.txt"}}, {{{slope()}, {"new.rasterproc"}}}});
  float degrees = 0;
  rp::PreparedJob(engine, rp::read_job_file("new.rasterproc"))
      .read({12, 6, 1, 1}, {{&degrees, {1, 1}}});
  CHECK(is_near(degrees, seam_slope));
}

void parts_of_a_set_in_a_box(rp::Engine& engine) {
  const rp::Job job{.inputs = {{"tiles/"}},
                    .chains = {{{slope()}, {"joined.vrt"}}},
                    .bbox = rp::BoundingBox{500'008, 4'999'980, 500'036, 4'999'996}};
  const std::vector<rp::Part> parts = rp::split_job(job, {8, 8});
  CHECK(parts.size() == 2);
  for (const rp::Part& part : parts) engine.run(rp::job_for_part(job, part));
  rp::join_parts(job, {8, 8});
  CHECK(is_near(cell_of("joined.vrt", 8, 4), seam_slope));
}

}  // namespace

int main() {
  try {
    GDALAllRegister();
    for (const auto part :
         {job_in_order, results_in_order, options_as_text, options_as_data, kernels, outlines})
      part();
    rp::Engine engine;
    for (const auto part : {whole_jobs, stacks_and_pictures_in_memory, prepared_jobs, job_files,
                            parts_of_a_set_in_a_box})
      part(engine);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  return failures == 0 ? 0 : 1;
}
