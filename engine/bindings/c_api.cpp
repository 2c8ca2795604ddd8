// The C API of rasterproc/rasterproc.h, as a thin layer over the C++ API.

#include <algorithm>
#include <deque>
#include <exception>
#include <utility>

#include "bindings/c_calls.hpp"
#include "bindings/c_rasters.hpp"
#include "rasterproc/rasterproc.h"
#include "rasterproc/rasterproc.hpp"

namespace rp = rasterproc;
using namespace rp::c;

// NOLINTBEGIN(readability-identifier-naming): the names are C's
struct rasterproc_engine {
  rp::Engine engine;
};

struct rasterproc_kernel {
  rp::Kernel kernel;
  std::string json = to_json(kernel);
};

struct rasterproc_job {
  rp::Job job;
  std::vector<rp::Step> steps;  ///< The steps that have no output yet.
  std::deque<rp::CallbackSource> sources;
  std::deque<rp::CallbackSink> sinks;
  std::vector<std::shared_ptr<rp::FeatureTable>> tables;  ///< Its outputs, which it keeps alive.
  rp::Callbacks callbacks;
  std::exception_ptr failure;  ///< The first error in building the job.
  std::optional<rp::Report> report;
  std::string json;
};

struct rasterproc_prepared {
  rp::PreparedJob job;
  rp::Callbacks callbacks;
};
// NOLINTEND(readability-identifier-naming)

namespace {

thread_local std::string last_listing;

auto& last_of(auto& things, const char* name) {
  if (things.empty()) refuse_call(std::string("there is no ") + name + " for this to apply to");
  return things.back();
}

rasterproc_status list(const char** json, const auto& things) {
  return guarded([&] { *given(json, "json") = (last_listing = to_json(things())).c_str(); });
}

rasterproc_status building(rasterproc_job* job, const auto& change) {
  return guarded([&] {
    try {
      change(given(job, "job")->job);
    } catch (...) {
      if (job != nullptr && !job->failure) job->failure = std::current_exception();
      throw;
    }
  });
}

rasterproc_status add_input(rasterproc_job* job, const auto& from) {
  return building(job, [&](rp::Job& built) { built.inputs.emplace_back().from = from(); });
}

rasterproc_status add_output(rasterproc_job* job, const auto& to) {
  return building(job, [&](rp::Job& built) {
    built.chains.push_back({std::exchange(job->steps, {}), {to()}});
  });
}

rasterproc_status set_option_of(rasterproc_job* job, const char* name, const char* value,
                                const auto& target) {
  return building(job, [&](rp::Job& built) {
    set_option(target(built), given(name, "name"), given(value, "value"));
  });
}

/// `change` gets the last input's georeference, and what holds its scale, offset and unit.
rasterproc_status describe_input(rasterproc_job* job, const auto& change) {
  return building(job, [&](rp::Job& built) {
    auto& from = last_of(built.inputs, "input").from;
    if (auto* array = std::get_if<rp::Array>(&from)) return change(array->georeference, *array);
    if (!std::holds_alternative<rp::Source*>(from))
      refuse_call("a file or a dataset describes itself");
    rp::RasterInfo& about = job->sources.back().about;
    for (rp::BandInfo& band : about.bands) change(about.georeference, band);
  });
}

rp::Array& last_array(rp::Job& job) {
  auto* array = std::get_if<rp::Array>(&last_of(job.inputs, "input").from);
  if (array == nullptr) refuse_call("this applies to an input in memory, and the last is not");
  return *array;
}

rp::Step& last_step(rasterproc_job& job) {
  return last_of(
      job.steps.empty() && !job.job.chains.empty() ? job.job.chains.back().steps : job.steps,
      "step");
}

/// A parameter of the last step, by its name in the kernel or on the command line.
rp::Value& parameter_of(rasterproc_job& job, const char* name) {
  std::string key = given(name, "name");
  std::ranges::replace(key, '-', '_');
  return last_step(job).parameters[key];
}

const rp::Job& built_job(rasterproc_job* job) {
  if (given(job, "job")->failure) std::rethrow_exception(job->failure);
  if (!job->steps.empty()) refuse_call("the last steps have no output");
  return job->job;
}

rasterproc_status plan_or_run(rasterproc_engine* engine, rasterproc_job* job,
                              decltype(&rp::Engine::run) work) {
  return guarded([&] {
    given(job, "job")->report.reset();
    job->report = (given(engine, "engine")->engine.*work)(built_job(job), job->callbacks);
  });
}

std::vector<rp::View> views_of(const rasterproc_view* bands, int count) {
  std::vector<rp::View> views;
  while (std::ssize(views) < count)
    views.push_back(rp::from_c(given(bands, "bands")[views.size()]));
  return views;
}

rasterproc_status computing(rasterproc_prepared* prepared, const auto& read) {
  return guarded([&] {
    const rp::Callbacks& callbacks = given(prepared, "prepared")->callbacks;
    read(prepared->job, rp::Callbacks{.should_stop = callbacks.should_stop});
    if (!callbacks.on_warning) return;
    for (const std::string& warning : prepared->job.take_warnings()) callbacks.on_warning(warning);
  });
}

}  // namespace

const char* rasterproc_version() { return rp::version().data(); }

const char* rasterproc_message() { return last_message.c_str(); }

rasterproc_status rasterproc_list_devices(const char** json) {
  return list(json, rp::list_devices);
}

rasterproc_status rasterproc_list_kernels(const char** json) {
  return list(json, rp::Kernel::built_ins);
}

rasterproc_status rasterproc_self_test(const char* device, const char** json) {
  return list(json, [&] { return rp::self_test(device != nullptr ? device : "auto"); });
}

rasterproc_status rasterproc_engine_new(const char* device, rasterproc_engine** engine) {
  return create(engine, [&] { return rp::Engine(device != nullptr ? device : "auto"); });
}

void rasterproc_engine_free(rasterproc_engine* engine) { delete engine; }

rasterproc_status rasterproc_kernel_find(const char* name, const char* entry,
                                         rasterproc_kernel** kernel) {
  return create(kernel, [&] { return rp::Kernel::find(given(name, "name"), or_empty(entry)); });
}

rasterproc_status rasterproc_kernel_from_source(const char* source, const char* entry,
                                                rasterproc_kernel** kernel) {
  return create(kernel, [&] {
    return rp::Kernel::from_source(given(source, "source"), "kernel", or_empty(entry));
  });
}

rasterproc_status rasterproc_kernel_from_expression(const char* expression,
                                                    rasterproc_kernel** kernel) {
  return create(kernel,
                [&] { return rp::Kernel::from_expression(given(expression, "expression")); });
}

const char* rasterproc_kernel_json(const rasterproc_kernel* kernel) {
  return kernel != nullptr ? kernel->json.c_str() : "null";
}

void rasterproc_kernel_free(rasterproc_kernel* kernel) { delete kernel; }

rasterproc_status rasterproc_job_new(rasterproc_job** job) {
  return create(job, [] { return rasterproc_job(); });
}

void rasterproc_job_free(rasterproc_job* job) { delete job; }

rasterproc_status rasterproc_read_path(rasterproc_job* job, const char* path) {
  return add_input(job, [&] { return given(path, "path"); });
}

rasterproc_status rasterproc_read_dataset(rasterproc_job* job, void* dataset) {
  return add_input(job, [&] { return rp::GdalDataset{given(dataset, "dataset")}; });
}

rasterproc_status rasterproc_read_memory(rasterproc_job* job, const rasterproc_view* cells) {
  return add_input(job, [&] { return rp::Array{rp::from_c(*given(cells, "cells"))}; });
}

rasterproc_status rasterproc_read_callback(rasterproc_job* job, rasterproc_type type, int64_t width,
                                           int64_t height, rasterproc_transfer read, void* user) {
  return add_input(job, [&] {
    return &job->sources.emplace_back(rp::RasterInfo{{width, height}, {{rp::from_c(type)}}},
                                      given(read, "read"), user);
  });
}

rasterproc_status rasterproc_set_input_bands(rasterproc_job* job, int count) {
  return building(job, [&](rp::Job& built) {
    if (!std::holds_alternative<rp::Source*>(last_of(built.inputs, "input").from))
      refuse_call("this applies to an input behind a callback, and the last is not");
    if (count < 1) refuse_call("an input has at least one band");
    std::vector<rp::BandInfo>& bands = job->sources.back().about.bands;
    bands.assign(static_cast<std::size_t>(count), rp::BandInfo(bands[0]));
  });
}

rasterproc_status rasterproc_describe_input(rasterproc_job* job, const double* geotransform,
                                            const char* crs, const char* unit) {
  return describe_input(job, [&](rp::Georeference& place, auto& values) {
    place = {.crs = or_empty(crs)};
    if (geotransform != nullptr) std::copy_n(geotransform, 6, place.transform.emplace().begin());
    values.unit = or_empty(unit);
  });
}

rasterproc_status rasterproc_scale_input(rasterproc_job* job, double scale, double offset) {
  return describe_input(job, [&](rp::Georeference&, auto& values) {
    values.scale = scale;
    values.offset = offset;
  });
}

rasterproc_status rasterproc_set_input_kind(rasterproc_job* job, rasterproc_kind kind) {
  return describe_input(job,
                        [&](rp::Georeference&, auto& values) { values.kind = rp::from_c(kind); });
}

rasterproc_status rasterproc_set_input_date(rasterproc_job* job, int band, const char* date) {
  int bands = 0;
  const rasterproc_status status = describe_input(job, [&](rp::Georeference&, auto& values) {
    if (++bands == band) values.date = given(date, "date");
  });
  if (status != RASTERPROC_OK) return status;
  return building(job, [&](rp::Job&) {
    if (band < 1 || band > bands) refuse_call("the last input has no band " + std::to_string(band));
  });
}

rasterproc_status rasterproc_mask_input(rasterproc_job* job, const rasterproc_view* mask) {
  return building(
      job, [&](rp::Job& built) { last_array(built).mask = rp::from_c(*given(mask, "mask")); });
}

rasterproc_status rasterproc_place_input(rasterproc_job* job, int64_t x, int64_t y,
                                         int64_t raster_width, int64_t raster_height) {
  return building(job, [&](rp::Job& built) {
    last_array(built).piece = {{x, y}, {raster_width, raster_height}};
  });
}

rasterproc_status rasterproc_input_option(rasterproc_job* job, const char* name,
                                          const char* value) {
  return set_option_of(
      job, name, value, [](rp::Job & built) -> auto& { return last_of(built.inputs, "input"); });
}

rasterproc_status rasterproc_add_step(rasterproc_job* job, const rasterproc_kernel* kernel) {
  return building(job, [&](rp::Job&) {
    // A kernel that failed to load is NULL, and the caller needs the reason for that failure.
    if (kernel == nullptr && !last_message.empty())
      refuse_call("the kernel is NULL, after: " + last_message);
    job->steps.push_back({given(kernel, "kernel")->kernel});
  });
}

rasterproc_status rasterproc_set_parameter(rasterproc_job* job, const char* name,
                                           const char* value) {
  return building(job, [&](rp::Job&) { parameter_of(*job, name) = given(value, "value"); });
}

rasterproc_status rasterproc_set_number(rasterproc_job* job, const char* name, double value) {
  return building(job, [&](rp::Job&) { parameter_of(*job, name) = value; });
}

rasterproc_status rasterproc_step_option(rasterproc_job* job, const char* name, const char* value) {
  return set_option_of(
      job, name, value, [job](rp::Job&) -> auto& { return last_step(*job); });
}

rasterproc_status rasterproc_write_path(rasterproc_job* job, const char* path) {
  return add_output(job, [&] { return given(path, "path"); });
}

rasterproc_status rasterproc_write_dataset(rasterproc_job* job, void* dataset) {
  return add_output(job, [&] { return rp::GdalDataset{given(dataset, "dataset")}; });
}

rasterproc_status rasterproc_write_memory(rasterproc_job* job, const rasterproc_view* bands,
                                          int count) {
  return add_output(job, [&] { return views_of(bands, count); });
}

rasterproc_status rasterproc_write_nowhere(rasterproc_job* job) {
  const auto discard = [](void*, int, int64_t, int64_t, const rasterproc_view*) { return 0; };
  return rasterproc_write_callback(job, discard, nullptr);
}

rasterproc_status rasterproc_write_callback(rasterproc_job* job, rasterproc_transfer write,
                                            void* user) {
  return add_output(job, [&] { return &job->sinks.emplace_back(given(write, "write"), user); });
}

rasterproc_status rasterproc_write_table(rasterproc_job* job, rasterproc_table* table) {
  return add_output(job,
                    [&] { return job->tables.emplace_back(given(table, "table")->rows).get(); });
}

rasterproc_status rasterproc_name_table(rasterproc_job* job, const char* name,
                                        const rasterproc_table* table) {
  return building(job, [&](rp::Job& built) {
    built.features[given(name, "name")] = given(table, "table")->rows;
  });
}

rasterproc_status rasterproc_output_option(rasterproc_job* job, const char* name,
                                           const char* value) {
  return set_option_of(
      job, name, value,
      [](rp::Job & built) -> auto& { return last_of(built.chains, "output").output; });
}

rasterproc_status rasterproc_job_option(rasterproc_job* job, const char* name, const char* value) {
  return set_option_of(
      job, name, value, [](rp::Job & built) -> auto& { return built; });
}

rasterproc_status rasterproc_set_callbacks(rasterproc_job* job, rasterproc_on_progress on_progress,
                                           rasterproc_on_warning on_warning,
                                           rasterproc_should_stop should_stop, void* user) {
  return building(job, [&](rp::Job&) {
    rp::Callbacks& callbacks = job->callbacks = {};
    if (on_progress != nullptr)
      callbacks.on_progress = [=](const rp::Progress& now) {
        on_progress(user, now.done_cells, now.total_cells);
      };
    if (on_warning != nullptr)
      callbacks.on_warning = [=](const std::string& text) { on_warning(user, text.c_str()); };
    if (should_stop != nullptr) callbacks.should_stop = [=] { return should_stop(user) != 0; };
  });
}

rasterproc_status rasterproc_outline(rasterproc_job* job, const char** json) {
  return guarded([&] {
    const rp::Outline result = outline(built_job(job));
    *given(json, "json") = (job->json = to_json(result)).c_str();
  });
}

rasterproc_status rasterproc_plan(rasterproc_engine* engine, rasterproc_job* job) {
  return plan_or_run(engine, job, &rp::Engine::plan);
}

rasterproc_status rasterproc_run(rasterproc_engine* engine, rasterproc_job* job) {
  return plan_or_run(engine, job, &rp::Engine::run);
}

rasterproc_status rasterproc_report(rasterproc_job* job, const char** json) {
  return guarded([&] {
    if (!given(job, "job")->report)
      refuse_call("there is no report until a plan or a run has succeeded");
    *given(json, "json") = (job->json = to_json(*job->report)).c_str();
  });
}

rasterproc_status rasterproc_prepare(rasterproc_engine* engine, rasterproc_job* job,
                                     rasterproc_prepared** prepared) {
  return guarded([&] {
    *given(prepared, "prepared") = nullptr;
    *prepared =
        new rasterproc_prepared{{given(engine, "engine")->engine, built_job(job)}, job->callbacks};
  });
}

void rasterproc_prepared_free(rasterproc_prepared* prepared) { delete prepared; }

rasterproc_status rasterproc_compute_window(rasterproc_prepared* prepared, int64_t x, int64_t y,
                                            int64_t width, int64_t height,
                                            const rasterproc_view* bands, int count) {
  return computing(prepared, [&](const rp::PreparedJob& job, const rp::Callbacks& callbacks) {
    job.read_scaled({x, y, width, height}, views_of(bands, count), callbacks);
  });
}

rasterproc_status rasterproc_compute_box(rasterproc_prepared* prepared, double x_min, double y_min,
                                         double x_max, double y_max, const rasterproc_view* bands,
                                         int count) {
  return computing(prepared, [&](const rp::PreparedJob& job, const rp::Callbacks& callbacks) {
    job.read_box({x_min, y_min, x_max, y_max}, views_of(bands, count), callbacks);
  });
}
