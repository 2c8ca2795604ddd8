#include <gdal.h>
#include <nlohmann/json.hpp>

#include <array>
#include <atomic>
#include <cmath>

#include "raster/views.hpp"
#include "rasterproc/rasterproc.h"
#include "support/arrays.hpp"
#include "support/tables.hpp"

namespace rasterproc::test {
namespace {

using Json = nlohmann::json;

class CApi : public JobTest {
 protected:
  CApi() {
    rasterproc_engine_new(nullptr, &c_engine);
    rasterproc_kernel_find("slope", nullptr, &slope);
    rasterproc_job_new(&job);
  }

  ~CApi() override {
    rasterproc_job_free(job);
    rasterproc_kernel_free(slope);
    rasterproc_engine_free(c_engine);
  }

  Json c_report() {
    const char* json = "null";
    EXPECT_EQ(rasterproc_report(job, &json), RASTERPROC_OK);
    return Json::parse(json);
  }

  const Cells ground = terrain({90, 70}, 0.02);
  const Cells slopes = run(slope_of(ground));
  rasterproc_engine* c_engine = nullptr;
  rasterproc_kernel* slope = nullptr;
  rasterproc_job* job = nullptr;
};

testing::AssertionResult has_status(rasterproc_status wanted, std::string_view saying,
                                    rasterproc_status got) {
  if (got != wanted) return testing::AssertionFailure() << got << ": " << rasterproc_message();
  return contains(rasterproc_message(), saying);
}

View view_of(const rasterproc_view* cells) {
  return {cells->data,
          PixelType::float32,
          {cells->width, cells->height},
          cells->row_bytes,
          cells->cell_bytes};
}

TEST_F(CApi, ComputesWindowsOfAPreparedJob) {
  rasterproc_read_path(job, "in.tif");
  rasterproc_add_step(job, slope);
  rasterproc_write_nowhere(job);
  rasterproc_prepared* prepared = nullptr;
  ASSERT_EQ(rasterproc_prepare(c_engine, job, &prepared), RASTERPROC_OK) << rasterproc_message();
  Floats canvas({30, 20});
  const rasterproc_view view{canvas.values.data(), RASTERPROC_FLOAT32, 30, 20, 0, 0};
  EXPECT_EQ(rasterproc_compute_window(prepared, 70, 5, 30, 20, &view, 1), RASTERPROC_OK);
  EXPECT_TRUE(same_bits(canvas.cells(),
                        {{30, 20}, [&](auto x, auto y) { return slopes.at(70 + x, 5 + y); }}));
  EXPECT_EQ(rasterproc_compute_box(prepared, 500'010, 4'999'980, 500'040, 5e6, &view, 1),
            RASTERPROC_OK);
  EXPECT_TRUE(same_bits(canvas.cells(), slopes.part({10, 0, 30, 20})));
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "the result has 1 band",
                         rasterproc_compute_window(prepared, 0, 0, 9, 9, &view, 0)));
  rasterproc_prepared_free(prepared);
}

TEST_F(CApi, RunsChainsWithOptionsBetweenFilesAndDatasets) {
  const std::unique_ptr<void, decltype(&GDALClose)> input(GDALOpen("in.tif", GA_ReadOnly),
                                                          GDALClose);
  rasterproc_kernel* twice = nullptr;
  ASSERT_EQ(rasterproc_kernel_from_expression("2 * A", &twice), RASTERPROC_OK);
  rasterproc_read_dataset(job, input.get());
  rasterproc_add_step(job, slope);
  rasterproc_write_path(job, "a.tif");
  rasterproc_output_option(job, "compress", "true");
  rasterproc_add_step(job, slope);
  rasterproc_set_parameter(job, "unit", "degree");
  rasterproc_add_step(job, twice);
  rasterproc_kernel_free(twice);
  rasterproc_write_path(job, "b.tif");
  rasterproc_job_option(job, "tile", "50x40");

  ASSERT_EQ(rasterproc_plan(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_EQ(c_report()["tiles"], 4);
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_EQ(c_report()["tiles_computed"], 4);
  EXPECT_TRUE(same_bits(read_raster("a.tif"), slopes));
  EXPECT_TRUE(contains(gdalinfo("a.tif"), "ZSTD"));
  EXPECT_TRUE(same_bits(read_raster("b.tif"),
                        Cells(ground.size, [&](auto x, auto y) { return 2 * slopes.at(x, y); })));
  EXPECT_TRUE(has_status(RASTERPROC_OUTPUT, "a.tif exists", rasterproc_run(c_engine, job)));
}

TEST_F(CApi, TakesSetsNamesAndGridsAsOptions) {
  rasterproc_read_path(job, "i*.tif");
  rasterproc_input_option(job, "name", "heights");
  rasterproc_input_option(job, "resampling", "average");
  rasterproc_add_step(job, slope);
  rasterproc_step_option(job, "from", "heights");
  rasterproc_step_option(job, "as", "steep");
  rasterproc_write_path(job, "slopes/{name}.tif");
  rasterproc_output_option(job, "stats", "true");
  rasterproc_job_option(job, "like", "in.tif");
  rasterproc_job_option(job, "temp-dir", ".");
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_TRUE(same_bits(read_raster("slopes/in.tif"), slopes));
  EXPECT_TRUE(contains(gdalinfo("slopes/in.tif"), "STATISTICS_MEAN"));
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "callback", rasterproc_set_input_bands(job, 2)));
}

TEST_F(CApi, TakesTheBandsOfACallbackAsAStack) {
  const auto read = [](void*, int band, int64_t, int64_t, const rasterproc_view* cells) {
    *static_cast<float*>(cells->data) = static_cast<float>(band);
    return 0;
  };
  rasterproc_kernel* series = nullptr;
  rasterproc_kernel_find("series", nullptr, &series);
  float mean = 0;
  const rasterproc_view view{&mean, RASTERPROC_FLOAT32, 1, 1, 0, 0};
  rasterproc_read_callback(job, RASTERPROC_FLOAT32, 1, 1, read, nullptr);
  rasterproc_set_input_bands(job, 3);
  rasterproc_scale_input(job, 10, 0);
  rasterproc_add_step(job, series);
  rasterproc_kernel_free(series);
  rasterproc_write_memory(job, &view, 1);
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_EQ(mean, 20);
}

TEST_F(CApi, ATrendOfDatedLayersIsPerYear) {
  const auto read = [](void*, int band, int64_t, int64_t, const rasterproc_view* cells) {
    *static_cast<float*>(cells->data) = static_cast<float>(8 * band);
    return 0;
  };
  rasterproc_kernel* series = nullptr;
  rasterproc_kernel_find("series", nullptr, &series);
  float trend = 0;
  const rasterproc_view view{&trend, RASTERPROC_FLOAT32, 1, 1, 0, 0};
  rasterproc_read_callback(job, RASTERPROC_FLOAT32, 1, 1, read, nullptr);
  rasterproc_set_input_bands(job, 2);
  rasterproc_set_input_kind(job, RASTERPROC_QUANTITY);
  rasterproc_set_input_date(job, 1, "2020-05-17");
  rasterproc_set_input_date(job, 2, "2024-05-17");
  rasterproc_add_step(job, series);
  rasterproc_kernel_free(series);
  rasterproc_set_parameter(job, "stat", "trend");
  rasterproc_write_memory(job, &view, 1);
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_NEAR(trend, 2, 0.01);
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "no band 3", rasterproc_set_input_date(job, 3, "")));
}

TEST_F(CApi, ReadsAndWritesThroughCallbacksAndMemory) {
  Floats heights(ground);
  Floats called(ground.size);
  Floats lent(ground.size);
  const auto read = [](void* user, int, int64_t x, int64_t y, const rasterproc_view* cells) {
    copy_cells(part_of(static_cast<Floats*>(user)->view(), {x, y, cells->width, cells->height}),
               view_of(cells));
    return 0;
  };
  const auto write = [](void* user, int, int64_t x, int64_t y, const rasterproc_view* cells) {
    copy_cells(view_of(cells),
               part_of(static_cast<Floats*>(user)->view(), {x, y, cells->width, cells->height}));
    return cells->type == RASTERPROC_FLOAT32 ? 0 : 7;
  };
  rasterproc_read_callback(job, RASTERPROC_FLOAT32, 90, 70, read, &heights);
  rasterproc_describe_input(job, place_of().transform->data(), "EPSG:32632", nullptr);
  const rasterproc_view view{lent.values.data(), RASTERPROC_FLOAT32, 90, 70, 0, 0};
  rasterproc_add_step(job, slope);
  rasterproc_write_memory(job, &view, 1);
  rasterproc_add_step(job, slope);
  rasterproc_write_callback(job, write, &called);
  const char* json = "null";
  ASSERT_EQ(rasterproc_outline(job, &json), RASTERPROC_OK);
  EXPECT_EQ(Json::parse(json)["outputs"][1]["bands"][0]["nodata"], "nan");
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_TRUE(same_bits(called.cells(), slopes));
  EXPECT_TRUE(same_bits(lent.cells(), slopes));

  rasterproc_set_number(job, "z_factor", 1);
  rasterproc_set_number(job, "z-factor", 2);
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_GT(called.cells().at(5, 5), lent.cells().at(5, 5));
}

TEST_F(CApi, MemoryMayBeAMaskedAndScaledPieceOfARaster) {
  std::array<std::int16_t, 3> packed{2, 4, 6};
  std::array<std::uint8_t, 3> valid{1, 1, 0};
  std::array<float, 2> result{};
  const rasterproc_view cells{packed.data(), RASTERPROC_INT16, 3, 1, 0, 0};
  const rasterproc_view mask{valid.data(), RASTERPROC_UINT8, 3, 1, 0, 0};
  const rasterproc_view view{result.data(), RASTERPROC_FLOAT32, 2, 1, 0, 0};
  rasterproc_kernel* same = nullptr;
  rasterproc_kernel_from_expression("A", &same);
  rasterproc_read_memory(job, &cells);
  rasterproc_scale_input(job, 0.5, 100);
  rasterproc_mask_input(job, &mask);
  rasterproc_place_input(job, 40, 7, 90, 70);
  rasterproc_add_step(job, same);
  rasterproc_kernel_free(same);
  rasterproc_write_memory(job, &view, 1);
  rasterproc_job_option(job, "window", "41,7,2,1");
  ASSERT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();
  EXPECT_EQ(result[0], 102);
  EXPECT_TRUE(std::isnan(result[1]));

  rasterproc_read_path(job, "in.tif");
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "describes itself", rasterproc_scale_input(job, 2, 0)));
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "in memory", rasterproc_mask_input(job, &mask)));
}

TEST_F(CApi, ReportsProgressAndWarningsAndCanBeStopped) {
  struct Heard {
    std::atomic<std::int64_t> done = 0;
    std::string warning;
    bool stops = true;
  } heard;
  rasterproc_read_path(job, write_raster("odd.tif", {ground}, {.unit = "cubit"}).c_str());
  rasterproc_add_step(job, slope);
  rasterproc_write_path(job, "a.tif");
  rasterproc_set_callbacks(
      job, [](void* user, int64_t done, int64_t) { static_cast<Heard*>(user)->done = done; },
      [](void* user, const char* text) { static_cast<Heard*>(user)->warning = text; },
      [](void* user) { return static_cast<Heard*>(user)->stops ? 1 : 0; }, &heard);
  EXPECT_TRUE(
      has_status(RASTERPROC_CANCELLED, "a.tif was not written", rasterproc_run(c_engine, job)));
  heard.stops = false;
  EXPECT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK);
  EXPECT_EQ(heard.done, 90 * 70);
  EXPECT_TRUE(contains(heard.warning, "'cubit' is not a length"));
}

TEST_F(CApi, DescribesKernelsAndDevices) {
  EXPECT_EQ(Json::parse(rasterproc_kernel_json(slope))["parameters"][0]["choices"][1], "percent");
  const char* json = nullptr;
  ASSERT_EQ(rasterproc_list_kernels(&json), RASTERPROC_OK);
  EXPECT_EQ(Json::parse(json).size(), Kernel::built_ins().size());
  ASSERT_EQ(rasterproc_list_devices(&json), RASTERPROC_OK);
  EXPECT_EQ(Json::parse(json)[0]["name"], list_devices()[0].name);
  EXPECT_EQ(rasterproc_version(), version());
}

TEST_F(CApi, TurnsEveryMistakeIntoAStatus) {
  rasterproc_kernel* kernel = slope;
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "did you mean 'slope'",
                         rasterproc_kernel_find("slop", nullptr, &kernel)));
  EXPECT_EQ(kernel, nullptr);
  EXPECT_TRUE(
      has_status(RASTERPROC_KERNEL, "kernel:2",
                 rasterproc_kernel_from_source("//! rasterproc 1\n//! what", nullptr, &kernel)));
  EXPECT_TRUE(
      has_status(RASTERPROC_USAGE, "'job' is NULL", rasterproc_read_path(nullptr, "in.tif")));
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "no input", rasterproc_run(c_engine, job)));
  const char* json = nullptr;
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "no report", rasterproc_report(job, &json)));

  rasterproc_read_path(job, "in.tif");
  rasterproc_add_step(job, slope);
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "no output", rasterproc_run(c_engine, job)));
  int result = 3;
  rasterproc_write_callback(
      job,
      [](void* user, int, int64_t, int64_t, const rasterproc_view*) {
        if (*static_cast<int*>(user) == 0) throw std::runtime_error("from a host in C++");
        return *static_cast<int*>(user);
      },
      &result);
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "'engine' is NULL", rasterproc_run(nullptr, job)));
  EXPECT_TRUE(has_status(RASTERPROC_OUTPUT, "has returned 3", rasterproc_run(c_engine, job)));
  result = 0;
  EXPECT_TRUE(has_status(RASTERPROC_OTHER, "from a host in C++", rasterproc_run(c_engine, job)));

  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "did you mean 'tile'",
                         rasterproc_job_option(job, "tiles", "9x9")));
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "NULL, after: a job has no option",
                         rasterproc_add_step(job, nullptr)));
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "did you mean 'tile'", rasterproc_run(c_engine, job)))
      << "the first is remembered";
}

TEST_F(CApi, TakesFeaturesAndGivesATable) {
  rasterproc_table* fields = nullptr;
  rasterproc_table* result = nullptr;
  rasterproc_table_new(nullptr, &fields);
  rasterproc_table_new(nullptr, &result);
  EXPECT_TRUE(has_status(RASTERPROC_USAGE, "no row", rasterproc_table_set_text(fields, "a", "")));
  const std::string square =
      features_of({text_of({{{2, 3}, {4, 3}, {4, 6}, {2, 6}, {2, 3}}})})->shapes[0];
  rasterproc_table_add_row(fields, nullptr, 0);
  rasterproc_table_set_text(fields, "name", "nowhere");
  rasterproc_table_add_row(fields, square.data(), std::ssize(square));
  rasterproc_table_set_integer(fields, "id", (std::int64_t{1} << 60) + 1);
  EXPECT_TRUE(
      has_status(RASTERPROC_USAGE, "another type", rasterproc_table_set_number(fields, "name", 1)));

  rasterproc_kernel* seven = nullptr;
  rasterproc_kernel* zonal = nullptr;
  rasterproc_kernel_from_expression("isnan(A) ? 7 : 7", &seven);
  rasterproc_kernel_find("zonal", nullptr, &zonal);
  rasterproc_name_table(job, "fields", fields);
  rasterproc_table_free(fields);
  rasterproc_read_path(job, "in.tif");
  rasterproc_add_step(job, seven);
  rasterproc_add_step(job, zonal);
  rasterproc_set_parameter(job, "zones", "fields");
  rasterproc_set_parameter(job, "stat", "sum");
  rasterproc_write_table(job, result);
  EXPECT_EQ(rasterproc_run(c_engine, job), RASTERPROC_OK) << rasterproc_message();

  EXPECT_EQ(rasterproc_table_rows(result), 2);
  EXPECT_STREQ(rasterproc_table_column(result, 2), "sum");
  EXPECT_EQ(rasterproc_table_column(result, 3), nullptr);
  EXPECT_STREQ(rasterproc_table_text(result, 0, 0), "nowhere");
  EXPECT_EQ(rasterproc_table_integer(result, 0, 1), nullptr);
  const std::int64_t* id = rasterproc_table_integer(result, 1, 1);
  EXPECT_EQ(id != nullptr ? *id : 0, (std::int64_t{1} << 60) + 1);
  EXPECT_TRUE(std::isnan(rasterproc_table_number(result, 0, 2)));
  EXPECT_EQ(rasterproc_table_number(result, 1, 2), 42);
  std::int64_t bytes = 0;
  EXPECT_EQ(rasterproc_table_shape(result, 0, &bytes), nullptr);
  const auto* shape = static_cast<const char*>(rasterproc_table_shape(result, 1, &bytes));
  EXPECT_EQ(std::string_view(shape, static_cast<std::size_t>(bytes)), square);
  rasterproc_table_free(result);
  rasterproc_kernel_free(seven);
  rasterproc_kernel_free(zonal);
}

}  // namespace
}  // namespace rasterproc::test
