/* A program that uses all of the C API of release 0.1.0, and checks what it gets.
 * It runs in a folder that holds copies of inputs/ and kernels/. */

#include <gdal.h>
#include <rasterproc/rasterproc.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition, __LINE__)
#define MUST(call) check((call) == RASTERPROC_OK, #call, __LINE__)

enum { width = 8, height = 6 };

static const double two_metres[6] = {500000, 2, 0, 5000000, 0, -2};
static int failures = 0;

static void check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s (last failure: %s)\n", line, condition, rasterproc_message());
  ++failures;
}

static int is_near(double got, double wanted) { return got > wanted - 1e-3 && got < wanted + 1e-3; }

static int has(const char* json, const char* text) { return json && strstr(json, text); }

static rasterproc_view view_of(void* cells, rasterproc_type type) {
  const rasterproc_view view = {cells, type, width, height, 0, 0};
  return view;
}

static float* address(const rasterproc_view* cells, int64_t x, int64_t y) {
  return (float*)((char*)cells->data + y * cells->row_bytes + x * cells->cell_bytes);
}

/* Rises by 2 with each column, which on cells of 2 m is a slope of 45 degrees. */
static void fill_ramp(float* cells) {
  for (int i = 0; i < width * height; ++i) cells[i] = (float)(i % width * 2);
}

static double cell_of(const char* path, int x, int y) {
  GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
  double cell = -1;
  if (dataset == NULL) return cell;
  CHECK(GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Read, x, y, 1, 1, &cell, 1, 1, GDT_Float64,
                     0, 0) == CE_None);
  GDALClose(dataset);
  return cell;
}

static rasterproc_job* new_job(void) {
  rasterproc_job* job = NULL;
  MUST(rasterproc_job_new(&job));
  return job;
}

static void add_step(rasterproc_job* job, const char* name, const char* entry) {
  rasterproc_kernel* kernel = NULL;
  MUST(rasterproc_kernel_find(name, entry, &kernel));
  MUST(rasterproc_add_step(job, kernel));
  rasterproc_kernel_free(kernel);
}

static rasterproc_job* slope_of(const char* input, const char* output) {
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_path(job, input));
  add_step(job, "slope", NULL);
  MUST(rasterproc_write_path(job, output));
  return job;
}

static rasterproc_status run_and_free(rasterproc_engine* engine, rasterproc_job* job) {
  const rasterproc_status status = rasterproc_run(engine, job);
  rasterproc_job_free(job);
  return status;
}

/* Bindings for other languages hold these numbers, and the view's layout, as their own. */
static void numbers(void) {
  const rasterproc_status statuses[] = {
      RASTERPROC_OK,        RASTERPROC_USAGE,  RASTERPROC_KERNEL,    RASTERPROC_INPUT,
      RASTERPROC_OUTPUT,    RASTERPROC_BUDGET, RASTERPROC_EXHAUSTED, RASTERPROC_DEVICE,
      RASTERPROC_CANCELLED, RASTERPROC_OTHER};
  const rasterproc_type types[] = {RASTERPROC_UINT8,  RASTERPROC_INT8,   RASTERPROC_UINT16,
                                   RASTERPROC_INT16,  RASTERPROC_UINT32, RASTERPROC_INT32,
                                   RASTERPROC_UINT64, RASTERPROC_INT64,  RASTERPROC_FLOAT32,
                                   RASTERPROC_FLOAT64};
  for (int i = 0; i < 10; ++i) {
    CHECK((int)statuses[i] == (i < 9 ? i : 100));
    CHECK((int)types[i] == i + 1);
  }
  const rasterproc_view view = {NULL, RASTERPROC_INT8, 1, 2, 3, 4};
  CHECK(view.data == NULL && view.type == RASTERPROC_INT8 && view.width == 1 && view.height == 2 &&
        view.row_bytes == 3 && view.cell_bytes == 4);
  CHECK(sizeof view == offsetof(rasterproc_view, cell_bytes) + sizeof view.cell_bytes);
}

static void descriptions(void) {
  const char* json = NULL;
  CHECK(strlen(rasterproc_version()) > 0);
  MUST(rasterproc_list_devices(&json));
  CHECK(has(json, "\"memory_bytes\""));
  MUST(rasterproc_list_kernels(&json));
  CHECK(has(json, "\"hillshade\""));

  rasterproc_kernel* kernel = NULL;
  MUST(rasterproc_kernel_from_source(
      "kernel void k(read_only image2d_t a, write_only image2d_t b, float gain) {}", "k", &kernel));
  CHECK(has(rasterproc_kernel_json(kernel), "\"gain\""));
  rasterproc_kernel_free(kernel);
}

static void memory(rasterproc_engine* engine) {
  float heights[width * height];
  float rise[width * height];
  float fall[width * height];
  uint8_t is_valid[width * height];
  uint8_t mask[width * height];
  fill_ramp(heights);
  for (int i = 0; i < width * height; ++i) is_valid[i] = i != 3;
  const rasterproc_view from = view_of(heights, RASTERPROC_FLOAT32);
  const rasterproc_view from_mask = view_of(is_valid, RASTERPROC_UINT8);
  const rasterproc_view to[] = {view_of(rise, RASTERPROC_FLOAT32),
                                view_of(fall, RASTERPROC_FLOAT32), view_of(mask, RASTERPROC_UINT8)};

  rasterproc_job* job = new_job();
  MUST(rasterproc_read_memory(job, &from));
  MUST(rasterproc_scale_input(job, 3, 10));
  MUST(rasterproc_mask_input(job, &from_mask));
  add_step(job, "lean.cl", NULL);
  MUST(rasterproc_set_number(job, "gain", 0.5));
  MUST(rasterproc_set_number(job, "span", 2));
  MUST(rasterproc_set_parameter(job, "negated", "true"));
  MUST(rasterproc_set_parameter(job, "side", "left"));
  MUST(rasterproc_step_option(job, "outputs", "rise,fall"));
  MUST(rasterproc_step_option(job, "edge", "clamp"));
  MUST(rasterproc_write_memory(job, to, 3));
  MUST(rasterproc_output_option(job, "nodata", "none"));
  MUST(rasterproc_run(engine, job));
  CHECK(rise[1] == 3 && rise[2] == 6 && fall[2] == 6 && mask[2] == 255 && mask[3] == 0);

  MUST(rasterproc_set_number(job, "gain", 1));
  MUST(run_and_free(engine, job));
  CHECK(rise[2] == 12);
}

static void piece(rasterproc_engine* engine) {
  float heights[width * height];
  float degrees = 0;
  fill_ramp(heights);
  const rasterproc_view from = view_of(heights, RASTERPROC_FLOAT32);
  const rasterproc_view to = {&degrees, RASTERPROC_FLOAT32, 1, 1, 4, 4};

  rasterproc_job* job = new_job();
  MUST(rasterproc_read_memory(job, &from));
  MUST(rasterproc_describe_input(job, two_metres, "EPSG:32632", "ft"));
  MUST(rasterproc_place_input(job, 100, 200, 1000, 1000));
  add_step(job, "slope", NULL);
  MUST(rasterproc_write_memory(job, &to, 1));
  MUST(rasterproc_job_option(job, "window", "103,202,1,1"));

  const char* json = NULL;
  const char* keys[] = {"raster",      "window", "halo",  "outputs",      "warnings",
                        "uses_ground", "size",   "bands", "geotransform", "crs",
                        "type",        "nodata", "unit",  "description"};
  MUST(rasterproc_outline(job, &json));
  for (size_t i = 0; i < sizeof keys / sizeof keys[0]; ++i)
    check(has(json, keys[i]), keys[i], __LINE__);
  MUST(rasterproc_plan(engine, job));
  MUST(rasterproc_report(job, &json));
  CHECK(has(json, "\"bill\"") && degrees == 0);
  MUST(rasterproc_run(engine, job));
  MUST(rasterproc_report(job, &json));
  CHECK(has(json, "\"tiles_computed\"") && is_near(degrees, 16.9512));
  rasterproc_job_free(job);
}

typedef struct Seen {
  int diagonal_cells;
  int is_done;
  int warnings;
  int wants_to_stop;
} Seen;

/* The ramp, with a corner that looks like nodata that is not declared, which earns a warning. */
static int read_ramp(void* user, int band, int64_t x, int64_t y, const rasterproc_view* cells) {
  for (int64_t row = 0; row < cells->height; ++row)
    for (int64_t i = 0; i < cells->width; ++i) *address(cells, i, row) = (float)(2 * (x + i));
  if (x == 0 && y == 0) *address(cells, 0, 0) = -9999;
  return user == NULL && band == 1 ? 0 : 1;
}

static int count_cells(void* user, int band, int64_t x, int64_t y, const rasterproc_view* cells) {
  for (int64_t row = 0; row < cells->height; ++row)
    for (int64_t i = 0; i < cells->width; ++i)
      ((Seen*)user)->diagonal_cells += is_near(*address(cells, i, row), 45);
  return band == 1 && x < width && y < height ? 0 : 1;
}

static void note_progress(void* user, int64_t done_cells, int64_t total_cells) {
  ((Seen*)user)->is_done = done_cells == total_cells;
}

static void note_warning(void* user, const char* warning) {
  ((Seen*)user)->warnings += strlen(warning) > 0;
}

static int wants_to_stop(void* user) { return ((Seen*)user)->wants_to_stop; }

static void callbacks(rasterproc_engine* engine) {
  const rasterproc_transfer read = read_ramp;
  const rasterproc_on_progress on_progress = note_progress;
  const rasterproc_on_warning on_warning = note_warning;
  const rasterproc_should_stop should_stop = wants_to_stop;
  Seen seen = {0, 0, 0, 0};

  rasterproc_job* job = new_job();
  MUST(rasterproc_read_callback(job, RASTERPROC_FLOAT32, width, height, read, NULL));
  MUST(rasterproc_describe_input(job, two_metres, NULL, NULL));
  add_step(job, "slope", NULL);
  MUST(rasterproc_write_callback(job, count_cells, &seen));
  MUST(rasterproc_set_callbacks(job, on_progress, on_warning, should_stop, &seen));
  MUST(rasterproc_run(engine, job));
  CHECK(seen.diagonal_cells == 23 && seen.is_done && seen.warnings > 0);

  seen.wants_to_stop = 1;
  CHECK(rasterproc_run(engine, job) == RASTERPROC_CANCELLED);
  MUST(rasterproc_set_callbacks(job, NULL, NULL, NULL, NULL));
  MUST(run_and_free(engine, job));
}

static void datasets(rasterproc_engine* engine) {
  GDALDatasetH from = GDALOpen("dem.tif", GA_ReadOnly);
  GDALDatasetH to =
      GDALCreate(GDALGetDriverByName("GTiff"), "held.tif", 20, 14, 1, GDT_Float32, NULL);
  rasterproc_kernel* same = NULL;
  MUST(rasterproc_kernel_from_expression("A", &same));
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_dataset(job, from));
  MUST(rasterproc_add_step(job, same));
  MUST(rasterproc_write_dataset(job, to));
  MUST(run_and_free(engine, job));
  rasterproc_kernel_free(same);
  GDALClose(from);
  GDALClose(to);
  CHECK(cell_of("held.tif", 3, 3) > 0 && cell_of("held.tif", 3, 3) == cell_of("dem.tif", 3, 3));
}

static void files_and_options(rasterproc_engine* engine) {
  const char* of_output[][2] = {
      {"of", "GTiff"},      {"co", "BIGTIFF=YES"}, {"ot", "Int16"},        {"nodata", "-500"},
      {"compress", "true"}, {"overwrite", "true"}, {"preview", "held.png"}};
  const char* of_job[][2] = {{"device-memory", "256M"}, {"host-memory", "256M"}, {"tile", "16x8"},
                             {"threads", "1"},          {"storage", "image"},    {"check", "false"},
                             {"precision", "single"},   {"resume", "true"}};
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_path(job, "dem.tif"));
  MUST(rasterproc_input_option(job, "band", "1"));
  MUST(rasterproc_input_option(job, "src-nodata", "-9999"));
  MUST(rasterproc_input_option(job, "oo", "NUM_THREADS=1"));
  add_step(job, "plain_bare.cl", "staged");
  MUST(rasterproc_step_option(job, "halo", "1"));
  MUST(rasterproc_write_path(job, "held.tif"));
  for (size_t i = 0; i < sizeof of_output / sizeof of_output[0]; ++i)
    MUST(rasterproc_output_option(job, of_output[i][0], of_output[i][1]));
  for (size_t i = 0; i < sizeof of_job / sizeof of_job[0]; ++i)
    MUST(rasterproc_job_option(job, of_job[i][0], of_job[i][1]));
  add_step(job, "plain_bare.cl", "staged");
  MUST(rasterproc_step_option(job, "halo", "1"));
  MUST(rasterproc_write_path(job, "second.tif"));
  MUST(run_and_free(engine, job));
  CHECK(cell_of("held.tif", 7, 5) == -500 && cell_of("held.png", 0, 0) >= 0);
  CHECK(cell_of("second.tif", 3, 3) == cell_of("dem.tif", 4, 3) - cell_of("dem.tif", 3, 3));
}

static void errors(rasterproc_engine* engine) {
  rasterproc_kernel* kernel = NULL;
  CHECK(rasterproc_kernel_from_source("//! rasterproc 1\n//! 42\n", NULL, &kernel) ==
        RASTERPROC_KERNEL);
  CHECK(strlen(rasterproc_message()) > 0);
  CHECK(run_and_free(engine, slope_of("absent.tif", "out.tif")) == RASTERPROC_INPUT);
  CHECK(run_and_free(engine, slope_of("dem.tif", "absent/out.tif")) == RASTERPROC_OUTPUT);

  rasterproc_job* job = slope_of("dem.tif", "out.tif");
  rasterproc_engine* absent = NULL;
  MUST(rasterproc_engine_new("no such device", &absent));
  CHECK(rasterproc_run(absent, job) == RASTERPROC_DEVICE);
  rasterproc_engine_free(absent);
  MUST(rasterproc_job_option(job, "device-memory", "1"));
  CHECK(rasterproc_run(engine, job) == RASTERPROC_BUDGET);
  CHECK(rasterproc_job_option(job, "no-such-option", "1") == RASTERPROC_USAGE);
  CHECK(run_and_free(engine, job) == RASTERPROC_USAGE);

  rasterproc_engine_free(NULL);
  rasterproc_kernel_free(NULL);
  rasterproc_job_free(NULL);
}

int main(void) {
  rasterproc_engine* engine = NULL;
  GDALAllRegister();
  MUST(rasterproc_engine_new(NULL, &engine));
  numbers();
  descriptions();
  memory(engine);
  piece(engine);
  callbacks(engine);
  datasets(engine);
  files_and_options(engine);
  errors(engine);
  rasterproc_engine_free(engine);
  return failures == 0 ? 0 : 1;
}
