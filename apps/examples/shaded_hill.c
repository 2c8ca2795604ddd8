/* Shades a hill that it has made in memory, and draws it in the terminal. */

#include <rasterproc/rasterproc.h>
#include <stdio.h>

enum { width = 64, height = 24 };

int main(void) {
  static float hill[height][width];
  static uint8_t shade[height][width];
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int east = x - width / 2;
      const int south = 2 * y - height;
      hill[y][x] = 60000.0F / (float)(200 + east * east + south * south);
    }
  }
  const double geotransform[6] = {0, 10, 0, 0, 0, -20};
  const rasterproc_view input = {hill, RASTERPROC_FLOAT32, width, height, 0, 0};
  const rasterproc_view output = {shade, RASTERPROC_UINT8, width, height, 0, 0};

  /* A failure leaves a handle NULL, or stays with the job, so the last call reports any. */
  rasterproc_engine* engine = NULL;
  rasterproc_kernel* hillshade = NULL;
  rasterproc_job* job = NULL;
  rasterproc_engine_new("auto", &engine);
  rasterproc_kernel_find("hillshade", NULL, &hillshade);
  rasterproc_job_new(&job);
  rasterproc_read_memory(job, &input);
  rasterproc_describe_input(job, geotransform, NULL, "m");
  rasterproc_add_step(job, hillshade);
  rasterproc_set_number(job, "altitude", 35);
  rasterproc_step_option(job, "edge", "clamp");
  rasterproc_write_memory(job, &output, 1);
  const rasterproc_status status = rasterproc_run(engine, job);
  rasterproc_job_free(job);
  rasterproc_kernel_free(hillshade);
  rasterproc_engine_free(engine);
  if (status != RASTERPROC_OK) {
    fprintf(stderr, "%s\n", rasterproc_message());
    return 1;
  }

  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) putchar("@#*+=-. "[shade[y][x] / 32]);
    putchar('\n');
  }
  return 0;
}
