// Limits, cache folders and drivers as Linux has them.

#include <filesystem>

#include "os/linux/cgroups.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Cgroups : public InFolder {};

TEST_F(Cgroups, WhatIsInUseIsNotFreeButThePageCacheIs) {
  write_text("memory.max", "max\n");
  EXPECT_EQ(os::free_bytes_in_cgroup("."), std::nullopt);
  write_text("memory.max", "1000\n");
  write_text("memory.current", "900\n");
  write_text("memory.stat", "anon 500\nfile 400\nshmem 100\nactive_file 100\ninactive_file 200\n");
  EXPECT_EQ(os::free_bytes_in_cgroup("."), 400U);

  write_text("memory.limit_in_bytes", "500\n");
  write_text("memory.usage_in_bytes", "450\n");
  write_text("memory.stat", "inactive_file 1\ntotal_inactive_file 20\ntotal_active_file 0\n");
  EXPECT_EQ(os::free_bytes_in_cgroup("."), 70U);
}

class Installation : public InFolder {
 protected:
  Installation() { write_raster("in.tif", {terrain({9, 9})}); }
};

TEST_F(Installation, AHomeOrCacheThatCannotBeWrittenStopsNoJob) {
  for (const std::string setting :
       {"HOME=$PWD/in.tif", "XDG_CACHE_HOME=$PWD/in.tif/cache", "POCL_CACHE_DIR=$PWD/in.tif"}) {
    EXPECT_EQ(shell("env -u XDG_CACHE_HOME -u POCL_CACHE_DIR TMPDIR=$PWD " + setting +
                    " rasterproc --device cpu --calc A --overwrite in.tif out.tif"),
              0)
        << setting << err;
  }
}

TEST_F(Installation, AMissingLinkerIsNamedInsteadOfAborting) {
  const int status = shell("PATH=/nowhere POCL_CACHE_DIR=$PWD/cache " RASTERPROC_PROGRAM_DIR
                           "/rasterproc --device cpu --calc A in.tif out.tif");
  EXPECT_TRUE(status == 0 || (status == 1 && contains(err, "install binutils"))) << status << err;
}

TEST_F(Installation, EachDriverThatGivesNoDeviceIsExplained) {
  std::filesystem::create_directory("vendors");
  write_text("vendors/gone.icd", "libgone.so.1\n");
  write_text("vendors/idle.icd", "libm.so.6\n");
  EXPECT_EQ(shell("ln -s $(ldd $(which ls) | grep -o '/.*libc.so.6') librusticl.so; echo "
                  "$PWD/librusticl.so >vendors/mesa.icd;"
                  "env -u OCL_ICD_FILENAMES -u RUSTICL_ENABLE OCL_ICD_VENDORS=$PWD/vendors "
                  "rasterproc --calc A in.tif out.tif"),
            1);
  EXPECT_TRUE(contains(err, "gone.icd: it does not load: libgone.so.1: cannot open"));
  EXPECT_TRUE(contains(err, "idle.icd: it loads, and finds no hardware"));
  EXPECT_TRUE(
      contains(err, "mesa.icd: Mesa's rusticl shows only the devices that RUSTICL_ENABLE names"));
}

}  // namespace
}  // namespace rasterproc::test
