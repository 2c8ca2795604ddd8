#include "budget/planner.hpp"
#include "device/driver/discovery.hpp"
#include "device/slots/slot_ring.hpp"
#include "kernel/codegen/generate.hpp"
#include "os/drivers.hpp"
#include "pipeline/pipeline.hpp"
#include "support/binding.hpp"
#include "support/jobs.hpp"
#include "support/machines.hpp"
#include "support/memory_raster.hpp"

namespace rasterproc::test {
namespace {

std::vector<DeviceInfo> workstation() {
  std::vector<DeviceInfo> devices{small_cpu().info, h100().info, h100().info, h100().info};
  devices[1].name = "Iris";
  devices[1].shares_host_memory = true;
  devices[2].name = "GeForce 8800";
  devices[2].unusable = "it has OpenCL 1.1";
  for (std::size_t i = 0; i < devices.size(); ++i) devices[i].index = static_cast<int>(i);
  return devices;
}

TEST(DeviceSelection, PrefersTheBestGpuOfAnyPlatform) {
  std::vector<DeviceInfo> devices = workstation();
  EXPECT_EQ(select_device(devices, "auto").name, "H100");
  EXPECT_EQ(select_device(devices, "cpu").name, "CPU");
  EXPECT_EQ(select_device(devices, "1").name, "Iris");
  EXPECT_EQ(select_device(devices, "iRIS").name, "Iris");
  devices.pop_back();
  EXPECT_EQ(select_device(devices, "gpu").name, "Iris");
  devices.erase(devices.begin() + 1);
  EXPECT_EQ(select_device(devices, "auto").name, "CPU");
}

TEST(DeviceSelection, ErrorsListTheDevicesOrTheDriverToInstall) {
  EXPECT_FAILS(device, os::where_to_get_a_driver(), select_device({}, "auto"));
  EXPECT_FAILS(device, "no OpenCL device matches 'gpu'. There are:\n  0: CPU (cpu)",
               select_device({small_cpu().info}, "gpu"));
  EXPECT_FAILS(device, "matches '7'", select_device(workstation(), "7"));
  EXPECT_FAILS(device, "GeForce 8800 cannot be used: it has OpenCL 1.1",
               select_device(workstation(), "8800"));
}

TEST(OpenClErrors, MessagesNameTheStatusCode) {
  EXPECT_FAILS(exhausted, "on H100: clFinish gave CL_OUT_OF_RESOURCES (-5)",
               fail_in_opencl("H100", "clFinish", -5));
  DriverMessages messages;
  ErrorTranslator translating(messages, "H100");
  EXPECT_FAILS(device, "CL_INVALID_WORK_GROUP_SIZE (-54)",
               translating([] { throw cl::Error(-54, "call"); }));
  EXPECT_EQ(status_name(-9999), "an error of the driver's own (-9999)");
}

TEST(Timeline, CountsOnlyTransfersThatRunDuringAKernel) {
  using enum Timeline::Activity;
  Timeline timeline;
  timeline.add(upload, 0, 10);
  timeline.add(kernel, 10, 50);
  timeline.add(download, 50, 60);  // hidden from 55
  timeline.add(upload, 45, 55);    // hidden until 50
  timeline.add(kernel, 55, 95);
  EXPECT_DOUBLE_EQ(timeline.seconds(kernel), 80e-9);
  EXPECT_DOUBLE_EQ(timeline.overlap_seconds(), 10e-9);
  EXPECT_DOUBLE_EQ(timeline.longest_launch_seconds(), 40e-9);
}

class CachedBinaries : public InFolder {};

TEST_F(CachedBinaries, TrustsOnlyAWholeFileWithTheSameKey) {
  const BinaryCache cache("cache");
  EXPECT_EQ(cache.load("key"), std::nullopt);
  cache.store("key", {1, 0, 2});
  EXPECT_EQ(cache.load("key"), (BinaryCache::Binary{1, 0, 2}));
  EXPECT_EQ(cache.load("other key"), std::nullopt);
  const std::filesystem::path file = *std::filesystem::directory_iterator("cache");
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST_F(CachedBinaries, LimitsTheNumberOfFiles) {
  const BinaryCache cache("cache");
  for (std::size_t i = 0; i < BinaryCache::most_files + 9; ++i) cache.store(std::to_string(i), {1});
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("cache"), {}),
            BinaryCache::most_files);
}

class CachedPrograms : public InFolder {};

TEST_F(CachedPrograms, ASecondContextLoadsTheBinaryIfTheDriverHasNoCache) {
  FoundDevice device = find_devices().at(0);
  device.limits.info.platform = "A driver without a cache";
  const auto source_seen_by_driver = [&] {
    Context context(device, "cache");
    const cl::Kernel kernel = context.kernel_for({"kernel void k() {}", "", "k", {}});
    return kernel.getInfo<CL_KERNEL_PROGRAM>().getInfo<CL_PROGRAM_SOURCE>();
  };
  EXPECT_EQ(source_seen_by_driver(), "kernel void k() {}");
  EXPECT_EQ(source_seen_by_driver(), "");
}

/// Runs two passes with a plane between them, through mapped buffers, staged buffers and images.
TEST(SlotRing, RunsAListOfPassesOverPlanes) {
  const Step step{pixel_kernel("//! halo 2, 1", "return a(-2, 0) - a(1, 1);")};
  const Cells input = terrain({90, 70});
  const auto once = [](const Cells& a) {
    return Cells(a.size, [&](auto x, auto y) {
      return a.at(x - 2, y) - a.at(x + 1, y + 1) + 0 * a.at(x, y);
    });
  };
  for (const auto& [storage, shared] :
       {std::pair(Storage::buffer, true), {Storage::buffer, false}, {Storage::image, false}}) {
    FoundDevice device = find_devices().at(0);
    device.limits.info.shares_host_memory = shared;
    const auto context = std::make_shared<Context>(device, std::nullopt);
    const Program program = generate(bind_step(step), {storage}).passes.at(0);
    const Schedule schedule{1,
                            1,
                            1,
                            {{program, {0}, {1}, {2, 1}, {2, 1}}, {program, {1}, {2}, {2, 1}, {}}},
                            {},
                            {},
                            storage,
                            storage,
                            Precision::float32,
                            input.size};
    Workload work = slope_workload(input.size);
    work.storage = storage;
    work.intermediate_planes = 1;
    work.passes = {{{2, 1}, {2, 1}, {{8, 4}}}, {{2, 1}, {}, {{8, 4}}}};
    const Budget budget = plan_budget(host_with(device.limits), work, Size{21, 13});

    MemoryRaster source(input, {16, 16});
    MemoryRaster sink(input, {16, 16});
    const Ground ground({}, {});
    BlockSet finished(BlockGrid(work.window, {16, 16}));
    DeviceUsage usage;
    SweepTotals totals;
    SlotRing ring(context, {schedule, work.passes, budget.layout.tile, budget.layout.slots,
                            maps_planes(device.limits.info, storage), budget.bill});
    JobContext job;
    ring.begin(input.size, usage);
    run_sweep({.sources = {{&source, {{}}}},
               .ground = &ground,
               .outputs = {{&sink, &finished}},
               .tiles = TileGrid(work.window, {21, 13}, 9),
               .halo = work.halo(),
               .threads = 2},
              ring, job, totals);
    EXPECT_TRUE(agree(sink.cells(), once(once(input))));
    EXPECT_EQ(usage.peak_bytes, budget.bill.device_total);
  }
}

}  // namespace
}  // namespace rasterproc::test
