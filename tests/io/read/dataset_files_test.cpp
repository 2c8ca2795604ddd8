// Which files a raster is made of, and how many opens it takes to list them.

#include "io/gdal/dataset_files.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

/// How often files in the working folder whose names begin with "part" are opened during `action`.
int parts_opened(const std::function<void()>& action) {
  const int watch = inotify_init1(IN_NONBLOCK);
  inotify_add_watch(watch, ".", IN_OPEN | IN_CLOSE);  // with closes between, no opens are merged
  action();
  std::vector<char> events(1 << 20);
  const ssize_t bytes = read(watch, events.data(), events.size());
  close(watch);
  int opens = 0;
  for (const char* at = events.data(); at < events.data() + bytes;) {
    const auto* event = reinterpret_cast<const inotify_event*>(at);
    const bool is_part = event->len > 0 && std::string_view(at + sizeof *event).starts_with("part");
    if (is_part && (event->mask & IN_OPEN) != 0) ++opens;
    at += sizeof *event + event->len;
  }
  return opens;
}

class DatasetFileListing : public JobTest {};

TEST_F(DatasetFileListing, OpensEachMosaicPartOnceForAJob) {
  Names parts;
  for (int i = 0; i < 100; ++i) {
    parts.push_back(write_raster("part" + std::to_string(i) + ".tif", {terrain({8, 8})},
                                 {.transform = {{5e5 + 8 * i, 1, 0, 5e6, 0, -1}}}));
  }
  Job job = job_with({{gdalbuildvrt("all.vrt", parts)}}, {{Kernel::find("slope")}});
  job.window = {0, 0, 8, 8};
  output_of(job) = {.to = write_text("out.tif", "old"), .overwrite = true};
  // Besides the listing, the job reads the parts under its window, and samples a few for their
  // layout.
  const int opens = parts_opened([&] { engine.plan(job); });
  EXPECT_LT(opens, 20);
  const DatasetFiles files({"all.vrt"});
  EXPECT_EQ(parts_opened([&] {
              EXPECT_FALSE(files.contains("out.tif"));
              EXPECT_TRUE(files.contains("all.vrt"));
              EXPECT_NE(files.change_stamp(false, settings_in_aux), "");
            }),
            100);
  EXPECT_LT(parts_opened([&] { engine.run(job); }), 100 + 20);
}

TEST_F(DatasetFileListing, IncludesTheSidecarsOfMosaicParts) {
  write_raster("part.tif", {terrain({8, 8})}, {.creation = {"PROFILE=BASELINE", "TFW=YES"}});
  std::filesystem::remove("part.tif.aux.xml");
  const DatasetFiles files({gdalbuildvrt("all.vrt", {"part.tif"})});
  EXPECT_TRUE(files.contains("part.tfw"));
  EXPECT_FALSE(files.contains(write_text("part_slope.tif", "another")));
}

TEST_F(DatasetFileListing, DetectsChangedAuxSettingsButIgnoresLayoutAndStatistics) {
  const auto settings = [](const std::string& inside) {
    return settings_in_aux(write_text("a.aux.xml", R"(<PAMDataset><PAMRasterBand band="1">)" +
                                                       inside + "</PAMRasterBand></PAMDataset>"));
  };
  const std::string zero = settings("<NoDataValue>0</NoDataValue>");
  EXPECT_NE(settings("<NoDataValue>1</NoDataValue>"), zero);
  EXPECT_EQ(settings("\r\n  <NoDataValue>0</NoDataValue>\r\n  <Metadata><MDI "
                     "key=\"STATISTICS_MEAN\">3</MDI></Metadata>"),
            zero);
}

}  // namespace
}  // namespace rasterproc::test
