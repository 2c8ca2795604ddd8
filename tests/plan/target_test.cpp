#include "plan/target.hpp"

#include "run/run_context.hpp"
#include "support/binding.hpp"
#include "support/jobs.hpp"
#include "support/machines.hpp"

namespace rasterproc::test {
namespace {

class Targets : public testing::Test {
 protected:
  std::pair<Storage, Precision> choose(const Resources& resources = {}) {
    const std::optional<Halo> halo =
        kernel.info().halo.empty() ? std::optional(Halo{}) : std::nullopt;
    const Graph graph = graph_for({{{.kernel = kernel, .halo = halo}}},
                                  {kernel.info().inputs.size(), {Band{input_type}}});
    RunContext context({.on_warning = [this](const std::string& text) { warning = text; }},
                       [](std::string_view text) { return std::string(text); });
    const Target target = choose_target(graph, resources, device, context);
    inner_storage = target.storage;
    return {target.input_storage, target.precision};
  }

  DeviceInfo device = h100().info;
  Kernel kernel = Kernel::find("slope");
  PixelType input_type = PixelType::float32;
  std::string warning;
  Storage inner_storage = Storage::buffer;
};

TEST_F(Targets, ChoosesImagesOnAGpuAndBuffersElsewhere) {
  EXPECT_EQ(choose(), std::pair(Storage::image, Precision::float32));
  EXPECT_EQ(choose({.precision = Precision::float64}),
            std::pair(Storage::buffer, Precision::float64));
  device.largest_image = {};
  EXPECT_EQ(choose().first, Storage::buffer);
  EXPECT_FAILS(device, "H100 has no single-channel float images",
               choose({.storage = Storage::image}));
  device = small_cpu().info;
  EXPECT_EQ(choose().first, Storage::buffer);
}

TEST_F(Targets, AWideKernelWorksOnBuffersUnlessImagesAreAskedFor) {
  choose();
  EXPECT_EQ(inner_storage, Storage::image);
  kernel = Kernel::find("svf");
  EXPECT_EQ(choose().first, Storage::image);
  EXPECT_EQ(inner_storage, Storage::buffer);
  choose({.storage = Storage::image});
  EXPECT_EQ(inner_storage, Storage::image);
}

TEST_F(Targets, ChoosesDoubleForWideInputsOrWarnsOfRounding) {
  input_type = PixelType::int32;
  EXPECT_EQ(choose(), std::pair(Storage::buffer, Precision::float64));
  EXPECT_EQ(warning, "");
  EXPECT_FAILS(usage, "images hold single precision",
               choose({.storage = Storage::image, .precision = Precision::float64}));
  device.has_double = false;
  EXPECT_EQ(choose().second, Precision::float32);
  EXPECT_TRUE(
      contains(warning, "int32 input is rounded to about 7 digits, because H100 has no double"));
  EXPECT_FAILS(device, "`--precision double` is not possible",
               choose({.precision = Precision::float64}));
}

TEST_F(Targets, AKernelWithMoreImagesThanTheDeviceAllowsTakesBuffers) {
  kernel = Kernel::from_expression("A + D");
  device.most_read_images = 3;
  EXPECT_EQ(choose().first, Storage::buffer);
  EXPECT_FAILS(device, "would read 4 images and write 1, and H100 allows 3 and 8",
               choose({.storage = Storage::image}));
}

TEST_F(Targets, APlainKernelRequiresImages) {
  kernel = Kernel::from_source("kernel void k(image2d_t a, write_only image2d_t b) {}");
  device = small_cpu().info;
  EXPECT_EQ(choose().first, Storage::image);
  EXPECT_FAILS(usage, "is a plain kernel, which takes images",
               choose({.storage = Storage::buffer}));
  device.largest_image = {};
  EXPECT_FAILS(device, "write the kernel in the pixel form", choose());
}

}  // namespace
}  // namespace rasterproc::test
