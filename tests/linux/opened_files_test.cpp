// How many opens it takes to list the files of a raster.

#include <sys/inotify.h>
#include <unistd.h>

#include "io/gdal/dataset_files.hpp"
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

using OpenedFiles = JobTest;

TEST_F(OpenedFiles, OpensEachMosaicPartOnceForAJob) {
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

}  // namespace
}  // namespace rasterproc::test
