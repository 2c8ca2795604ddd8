/* The C API.
 *
 * A function that can fail returns a status, and rasterproc_message() then says why. Strings are
 * copied. Memory, datasets and callbacks are borrowed for as long as the job may run. An engine or
 * a kernel may be used by several threads at once, and a job by one. */

#ifndef RASTERPROC_RASTERPROC_H
#define RASTERPROC_RASTERPROC_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */

#include <stdint.h>

#include "rasterproc/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rasterproc_engine rasterproc_engine;
typedef struct rasterproc_kernel rasterproc_kernel;
typedef struct rasterproc_job rasterproc_job;
typedef struct rasterproc_table rasterproc_table;
typedef struct rasterproc_prepared rasterproc_prepared;

typedef enum rasterproc_status {
  RASTERPROC_OK = 0,
  RASTERPROC_USAGE = 1,     /* The request itself is wrong. */
  RASTERPROC_KERNEL = 2,    /* A mistake in a kernel's header or code. */
  RASTERPROC_INPUT = 3,     /* An input cannot be read. */
  RASTERPROC_OUTPUT = 4,    /* An output cannot be written. */
  RASTERPROC_BUDGET = 5,    /* No tile fits the limits. */
  RASTERPROC_EXHAUSTED = 6, /* The device ran out of memory while it worked. */
  RASTERPROC_DEVICE = 7,    /* There is no suitable device, or it failed. */
  RASTERPROC_CANCELLED = 8,
  RASTERPROC_OTHER = 100 /* Such as a host that is out of memory. */
} rasterproc_status;

typedef enum rasterproc_type {
  RASTERPROC_UINT8 = 1,
  RASTERPROC_INT8 = 2,
  RASTERPROC_UINT16 = 3,
  RASTERPROC_INT16 = 4,
  RASTERPROC_UINT32 = 5,
  RASTERPROC_INT32 = 6,
  RASTERPROC_UINT64 = 7,
  RASTERPROC_INT64 = 8,
  RASTERPROC_FLOAT32 = 9,
  RASTERPROC_FLOAT64 = 10
} rasterproc_type;

typedef enum rasterproc_kind {
  RASTERPROC_QUANTITY = 0,
  RASTERPROC_CLASSES = 1,
  RASTERPROC_BEARING = 2
} rasterproc_kind;

/* One band of cells in memory. A step of 0 bytes means that there are no gaps. */
typedef struct rasterproc_view {
  void* data; /* The top left cell. */
  rasterproc_type type;
  int64_t width;
  int64_t height;
  int64_t row_bytes;  /* From a cell to the one below. */
  int64_t cell_bytes; /* From a cell to the one on its right. */
} rasterproc_view;

/* Reads or writes the cells of a band, counted from 1, whose top left is column x of row y: of the
 * whole input for a read, and of the job's window for a write. Calls come on any thread, one at a
 * time. Any result but 0 ends the job. */
typedef int (*rasterproc_transfer)(void* user, int band, int64_t x, int64_t y,
                                   const rasterproc_view* cells);

/* These callbacks run on any thread. A should_stop that returns other than 0 cancels the job. */
typedef void (*rasterproc_on_progress)(void* user, int64_t done_cells, int64_t total_cells);
typedef void (*rasterproc_on_warning)(void* user, const char* warning);
typedef int (*rasterproc_should_stop)(void* user);

RASTERPROC_API const char* rasterproc_version(void);

/* The message of this thread's last failure. It is valid until the thread's next failure. */
RASTERPROC_API const char* rasterproc_message(void);

/* These give the JSON of --list-devices, --list-kernels and --self-test. It is valid until this
 * thread calls one of them again. A self-test that finds faults still gives RASTERPROC_OK. */
RASTERPROC_API rasterproc_status rasterproc_list_devices(const char** json);
RASTERPROC_API rasterproc_status rasterproc_list_kernels(const char** json);
RASTERPROC_API rasterproc_status rasterproc_self_test(const char* device, const char** json);

/* `device` is as for --device; NULL is "auto". The first job starts the device, and fails if it
 * cannot. Every _free function accepts NULL. */
RASTERPROC_API rasterproc_status rasterproc_engine_new(const char* device,
                                                       rasterproc_engine** engine);
RASTERPROC_API void rasterproc_engine_free(rasterproc_engine* engine);

/* `name` is a built-in's or a file's, as for --kernel. `entry` is as for --entry, or NULL. */
RASTERPROC_API rasterproc_status rasterproc_kernel_find(const char* name, const char* entry,
                                                        rasterproc_kernel** kernel);
RASTERPROC_API rasterproc_status rasterproc_kernel_from_source(const char* source,
                                                               const char* entry,
                                                               rasterproc_kernel** kernel);
RASTERPROC_API rasterproc_status rasterproc_kernel_from_expression(const char* expression,
                                                                   rasterproc_kernel** kernel);
/* The kernel's inputs, outputs and parameters, as JSON that is valid while the kernel lives. */
RASTERPROC_API const char* rasterproc_kernel_json(const rasterproc_kernel* kernel);
RASTERPROC_API void rasterproc_kernel_free(rasterproc_kernel* kernel);

/* A table in memory: features for a job, or a job's result. `crs` is that of its shapes, or NULL
 * for the job's. A job shares the table, so it may be freed at any time. */
RASTERPROC_API rasterproc_status rasterproc_table_new(const char* crs, rasterproc_table** table);
RASTERPROC_API void rasterproc_table_free(rasterproc_table* table);
/* Adds a row with a shape in well-known binary, or NULL for none. */
RASTERPROC_API rasterproc_status rasterproc_table_add_row(rasterproc_table* table, const void* wkb,
                                                          int64_t bytes);
/* These set a field of the last row. A new name adds a column, which is missing in earlier rows. */
RASTERPROC_API rasterproc_status rasterproc_table_set_integer(rasterproc_table* table,
                                                              const char* column, int64_t value);
RASTERPROC_API rasterproc_status rasterproc_table_set_number(rasterproc_table* table,
                                                             const char* column, double value);
RASTERPROC_API rasterproc_status rasterproc_table_set_text(rasterproc_table* table,
                                                           const char* column, const char* value);
/* These read a table, whose rows and columns count from 0. They give NULL, or NaN, for what is
 * missing, of another type or beyond the table. A pointer is valid until the table changes. */
RASTERPROC_API int64_t rasterproc_table_rows(const rasterproc_table* table);
RASTERPROC_API const char* rasterproc_table_column(const rasterproc_table* table, int column);
RASTERPROC_API const char* rasterproc_table_crs(const rasterproc_table* table);
RASTERPROC_API const int64_t* rasterproc_table_integer(const rasterproc_table* table, int64_t row,
                                                       int column);
/* This takes integers too. */
RASTERPROC_API double rasterproc_table_number(const rasterproc_table* table, int64_t row,
                                              int column);
RASTERPROC_API const char* rasterproc_table_text(const rasterproc_table* table, int64_t row,
                                                 int column);
RASTERPROC_API const void* rasterproc_table_shape(const rasterproc_table* table, int64_t row,
                                                  int64_t* bytes);

/* A job is built from inputs, then steps, then an output, which ends a chain of steps; more steps
 * and outputs may follow. An output with no step before it copies the inputs' cells. The job
 * remembers the first of these calls to fail, and reports it when it runs, so one check is enough.
 * Options are named as on the command line, without the dashes. */
RASTERPROC_API rasterproc_status rasterproc_job_new(rasterproc_job** job);
RASTERPROC_API void rasterproc_job_free(rasterproc_job* job);

/* Lets `name` stand for the table wherever the job takes a file of features: as an input's path,
 * as the option cutline, or as a parameter such as zones. */
RASTERPROC_API rasterproc_status rasterproc_name_table(rasterproc_job* job, const char* name,
                                                       const rasterproc_table* table);

/* `path` may also be a folder, a pattern, "@list.txt", a job file, or features to burn. */
RASTERPROC_API rasterproc_status rasterproc_read_path(rasterproc_job* job, const char* path);
/* `dataset` is a GDALDatasetH. */
RASTERPROC_API rasterproc_status rasterproc_read_dataset(rasterproc_job* job, void* dataset);
RASTERPROC_API rasterproc_status rasterproc_read_memory(rasterproc_job* job,
                                                        const rasterproc_view* cells);
RASTERPROC_API rasterproc_status rasterproc_read_callback(rasterproc_job* job, rasterproc_type type,
                                                          int64_t width, int64_t height,
                                                          rasterproc_transfer read, void* user);
/* Gives the last input, which must be a callback, `count` bands that are described alike. In a
 * chain with a kernel that takes a stack, they are its layers. */
RASTERPROC_API rasterproc_status rasterproc_set_input_bands(rasterproc_job* job, int count);
/* Describes the last input, which must be memory or a callback: GDAL's six-number geotransform, a
 * CRS such as "EPSG:4326", and the unit of the values. Any may be NULL. */
RASTERPROC_API rasterproc_status rasterproc_describe_input(rasterproc_job* job,
                                                           const double* geotransform,
                                                           const char* crs, const char* unit);
/* Scales the last input (memory or a callback): a value is its cell x scale + offset. */
RASTERPROC_API rasterproc_status rasterproc_scale_input(rasterproc_job* job, double scale,
                                                        double offset);
/* Says what sort of values the last input (memory or a callback) has. */
RASTERPROC_API rasterproc_status rasterproc_set_input_kind(rasterproc_job* job,
                                                           rasterproc_kind kind);
/* Dates a band of the last input (memory or a callback), counted from 1, as "2024-05-17" or
 * "2024-05-17T10:30:00". The layers of a stack keep their order. */
RASTERPROC_API rasterproc_status rasterproc_set_input_date(rasterproc_job* job, int band,
                                                           const char* date);
/* Masks the last input, which must be memory, with a byte for each cell: 0 where it is missing. */
RASTERPROC_API rasterproc_status rasterproc_mask_input(rasterproc_job* job,
                                                       const rasterproc_view* mask);
/* Places the last input, which must be memory, at column x of row y in a larger raster, to which
 * the geotransform and the job's window then refer. It must hold that window and its halo. */
RASTERPROC_API rasterproc_status rasterproc_place_input(rasterproc_job* job, int64_t x, int64_t y,
                                                        int64_t raster_width,
                                                        int64_t raster_height);
/* Sets an option of the last input: band, src-nodata, src-crs, oo, name or resampling. */
RASTERPROC_API rasterproc_status rasterproc_input_option(rasterproc_job* job, const char* name,
                                                         const char* value);

/* Adds a step to the current chain. The kernel may be freed afterwards. */
RASTERPROC_API rasterproc_status rasterproc_add_step(rasterproc_job* job,
                                                     const rasterproc_kernel* kernel);
/* These set a parameter of the last step. With _set_number, the locale cannot affect a number. */
RASTERPROC_API rasterproc_status rasterproc_set_parameter(rasterproc_job* job, const char* name,
                                                          const char* value);
RASTERPROC_API rasterproc_status rasterproc_set_number(rasterproc_job* job, const char* name,
                                                       double value);
/* Sets an option of the last step: outputs, edge, halo, channels, as, from or repeat. */
RASTERPROC_API rasterproc_status rasterproc_step_option(rasterproc_job* job, const char* name,
                                                        const char* value);

/* `path` may be in object storage, hold "{name}" or "{date}", name web tiles, or end in
 * ".rasterproc" for a job file. */
RASTERPROC_API rasterproc_status rasterproc_write_path(rasterproc_job* job, const char* path);
RASTERPROC_API rasterproc_status rasterproc_write_dataset(rasterproc_job* job, void* dataset);
/* Takes a view for each band. In memory or a callback, a missing float is NaN unless the option
 * nodata is set. With nodata "none", one more band follows: a uint8 mask, 0 for a missing cell.
 * A colour picture has four bands: red, green, blue and alpha. */
RASTERPROC_API rasterproc_status rasterproc_write_memory(rasterproc_job* job,
                                                         const rasterproc_view* bands, int count);
RASTERPROC_API rasterproc_status rasterproc_write_callback(rasterproc_job* job,
                                                           rasterproc_transfer write, void* user);
/* Ends a chain whose cells go nowhere, for rasterproc_prepare. */
RASTERPROC_API rasterproc_status rasterproc_write_nowhere(rasterproc_job* job);
/* For steps that end in a table or features. A run that succeeds replaces the table's contents. */
RASTERPROC_API rasterproc_status rasterproc_write_table(rasterproc_job* job,
                                                        rasterproc_table* table);
/* Sets an option of the last output: of, co, ot, nodata, clamp, compress, stats, overwrite,
 * preview, zoom, encoding or rough-overviews. A flag is "true" or "false". */
RASTERPROC_API rasterproc_status rasterproc_output_option(rasterproc_job* job, const char* name,
                                                          const char* value);

/* Sets an option of the job: like, dst-crs, resolution, extent, true-ground, bbox, bbox-crs,
 * cutline, window, device-memory, host-memory, tile, threads, temp-dir, storage, precision, check,
 * group or resume. */
RASTERPROC_API rasterproc_status rasterproc_job_option(rasterproc_job* job, const char* name,
                                                       const char* value);
/* Any of the callbacks may be NULL. */
RASTERPROC_API rasterproc_status rasterproc_set_callbacks(rasterproc_job* job,
                                                          rasterproc_on_progress on_progress,
                                                          rasterproc_on_warning on_warning,
                                                          rasterproc_should_stop should_stop,
                                                          void* user);

/* Gives the job's window and halo, and each output's size, georeferencing, types and nodata values.
 * Needs no device. The JSON is valid until the job is next used. */
RASTERPROC_API rasterproc_status rasterproc_outline(rasterproc_job* job, const char** json);

/* A job may be planned and run any number of times, with changes to its options and parameters.
 * Inputs and outputs stay: for other memory, build another job, which costs next to nothing. */
RASTERPROC_API rasterproc_status rasterproc_plan(rasterproc_engine* engine, rasterproc_job* job);
RASTERPROC_API rasterproc_status rasterproc_run(rasterproc_engine* engine, rasterproc_job* job);
/* Gives the JSON of --report for the last plan or run. It is valid until the job is next used. */
RASTERPROC_API rasterproc_status rasterproc_report(rasterproc_job* job, const char** json);

/* Opens the job, so that any part of its result can be computed on demand, by any number of threads
 * at once. Nothing is written to its outputs; rasterproc_outline describes them. The job must
 * outlive it. Of its callbacks, on_warning and should_stop serve each read. */
RASTERPROC_API rasterproc_status rasterproc_prepare(rasterproc_engine* engine, rasterproc_job* job,
                                                    rasterproc_prepared** prepared);
RASTERPROC_API void rasterproc_prepared_free(rasterproc_prepared* prepared);
/* These fill `count` views of one size, for each band of each output, with a window of cells or
 * with a box in the job's CRS. What lies outside the result is missing. Views of the window's size
 * get the bits of a whole run. Otherwise each pixel is the nearest cell of a suitable overview. */
RASTERPROC_API rasterproc_status rasterproc_compute_window(rasterproc_prepared* prepared, int64_t x,
                                                           int64_t y, int64_t width, int64_t height,
                                                           const rasterproc_view* bands, int count);
RASTERPROC_API rasterproc_status rasterproc_compute_box(rasterproc_prepared* prepared, double x_min,
                                                        double y_min, double x_max, double y_max,
                                                        const rasterproc_view* bands, int count);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
