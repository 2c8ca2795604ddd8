/* A program that uses what release 0.2.0 added to the C API, and checks what it gets.
 * It runs in a folder that holds copies of inputs/, kernels/ and jobs/, and of 0.1.0's files,
 * with rasterproc's driver in GDAL_DRIVER_PATH. */

#include <gdal.h>
#include <rasterproc/rasterproc.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition, __LINE__)
#define MUST(call) check((call) == RASTERPROC_OK, #call, __LINE__)

/* The slope of dem.tif at column 12 of row 6, beside the seam of tiles/. */
static const double seam_slope = 54.8227;
static int failures = 0;

static void check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s (last failure: %s)\n", line, condition, rasterproc_message());
  ++failures;
}

static int is_near(double got, double wanted) { return got > wanted - 1e-3 && got < wanted + 1e-3; }

static double cell_of(const char* path, const char* const* open_options, int x, int y) {
  GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER, NULL, open_options, NULL);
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

static void add_step(rasterproc_job* job, const char* name) {
  rasterproc_kernel* kernel = NULL;
  MUST(rasterproc_kernel_find(name, NULL, &kernel));
  MUST(rasterproc_add_step(job, kernel));
  rasterproc_kernel_free(kernel);
}

static void run_and_free(rasterproc_engine* engine, rasterproc_job* job) {
  MUST(rasterproc_run(engine, job));
  rasterproc_job_free(job);
}

static void names_and_sets(rasterproc_engine* engine) {
  rasterproc_kernel* sum = NULL;
  MUST(rasterproc_kernel_from_expression("steep + ground", &sum));
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_path(job, "tiles/"));
  MUST(rasterproc_input_option(job, "name", "ground"));
  add_step(job, "slope");
  MUST(rasterproc_step_option(job, "from", "ground"));
  MUST(rasterproc_step_option(job, "as", "steep"));
  MUST(rasterproc_add_step(job, sum));
  MUST(rasterproc_write_path(job, "sum/{name}.tif"));
  MUST(rasterproc_output_option(job, "stats", "true"));
  MUST(rasterproc_job_option(job, "temp-dir", "."));
  run_and_free(engine, job);
  rasterproc_kernel_free(sum);
  CHECK(is_near(cell_of("sum/east.tif", NULL, 0, 6), seam_slope + cell_of("dem.tif", NULL, 12, 6)));
}

static void grids(rasterproc_engine* engine) {
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_path(job, "dem.tif"));
  MUST(rasterproc_input_option(job, "resampling", "bilinear"));
  add_step(job, "slope");
  MUST(rasterproc_write_path(job, "boxed.tif"));
  MUST(rasterproc_job_option(job, "dst-crs", "EPSG:32632"));
  MUST(rasterproc_job_option(job, "resolution", "2"));
  MUST(rasterproc_job_option(job, "extent", "union"));
  MUST(rasterproc_job_option(job, "bbox", "500008.5,4999980.5,500035.5,4999995.5"));
  MUST(rasterproc_job_option(job, "bbox-crs", "EPSG:32632"));
  MUST(rasterproc_job_option(job, "true-ground", "false"));
  run_and_free(engine, job);
  CHECK(is_near(cell_of("boxed.tif", NULL, 8, 4), seam_slope));
}

static void job_files_in_gdal(rasterproc_engine* engine) {
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_path(job, "@tiles.txt"));
  add_step(job, "slope");
  MUST(rasterproc_write_path(job, "new.rasterproc"));
  MUST(rasterproc_job_option(job, "like", "dem.tif"));
  MUST(rasterproc_job_option(job, "cutline", "triangle.geojson"));
  run_and_free(engine, job);

  const char* const options[] = {"DEVICE=auto", "DEVICE_MEMORY=64M", "HOST_MEMORY=256M",
                                 "THREADS=1",   "OVERVIEWS=NO",      NULL};
  CHECK(GDALGetDriverByName("rasterproc") != NULL);
  CHECK(is_near(cell_of("new.rasterproc", options, 10, 5), seam_slope));
  CHECK(is_near(cell_of("jobs/clipped.rasterproc", NULL, 10, 5), 141.8781));
}

static int read_layer(void* user, int band, int64_t x, int64_t y, const rasterproc_view* cells) {
  *(float*)cells->data = (float)(10 * band);
  return user != NULL || x != 0 || y != 0;
}

static void a_stack_as_a_picture(rasterproc_engine* engine) {
  uint8_t colour[4] = {0};
  rasterproc_view bands[4];
  for (int i = 0; i < 4; ++i)
    bands[i] = (rasterproc_view){colour + i, RASTERPROC_UINT8, 1, 1, 0, 0};
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_callback(job, RASTERPROC_FLOAT32, 1, 1, read_layer, NULL));
  MUST(rasterproc_set_input_bands(job, 2));
  add_step(job, "series");
  add_step(job, "color_relief");
  MUST(rasterproc_set_parameter(job, "ramp", "0% 0 0 0; 100% 200 100 0"));
  MUST(rasterproc_set_parameter(job, "range", "0,30"));
  MUST(rasterproc_write_memory(job, bands, 4));
  run_and_free(engine, job);
  CHECK(colour[0] == 100 && colour[1] == 50 && colour[2] == 0 && colour[3] == 255);
}

static void channels(void) {
  rasterproc_kernel* kernel = NULL;
  MUST(rasterproc_kernel_find("plain_images.cl", "colours", &kernel));
  rasterproc_job* job = new_job();
  MUST(rasterproc_read_path(job, "bands.tif"));
  MUST(rasterproc_add_step(job, kernel));
  MUST(rasterproc_step_option(job, "halo", "1,0"));
  MUST(rasterproc_step_option(job, "channels", "3"));
  MUST(rasterproc_set_number(job, "gain", 2));
  MUST(rasterproc_write_path(job, "colours.tif"));
  const char* json = "";
  MUST(rasterproc_outline(job, &json));
  CHECK(strstr(json, "\"wraps\"") != NULL);
  rasterproc_job_free(job);
  rasterproc_kernel_free(kernel);
}

int main(void) {
  const char* json = NULL;
  CHECK(rasterproc_self_test("no such device", &json) == RASTERPROC_DEVICE);

  GDALAllRegister();
  rasterproc_engine* engine = NULL;
  MUST(rasterproc_engine_new(NULL, &engine));
  names_and_sets(engine);
  grids(engine);
  job_files_in_gdal(engine);
  a_stack_as_a_picture(engine);
  channels();
  rasterproc_engine_free(engine);
  return failures == 0 ? 0 : 1;
}
