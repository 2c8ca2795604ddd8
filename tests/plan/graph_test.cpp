// The wiring of chains into a graph, which needs neither a file nor a device.

#include "plan/graph.hpp"

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

using Indices = std::vector<std::size_t>;

BoundKernel bound_expression(const std::string& text) {
  return bind({Kernel::from_expression(text)}, {});
}

TEST(Graph, GivesEachNodeTheMarginThatLaterNodesReach) {
  const Graph graph(
      {{bound_expression("A(1, 0)"), bound_expression("A(2, 5) + B"), bound_expression("A(0, 3)")},
       {bound_expression("A(7, 1)")}},
      {Band{}}, false);
  ASSERT_EQ(graph.nodes.size(), 4U);
  EXPECT_EQ(graph.nodes[0].margin, (Halo{2, 8}));
  EXPECT_EQ(graph.nodes[1].margin, (Halo{0, 3}));
  EXPECT_EQ(graph.nodes[2].margin, Halo{});
  EXPECT_EQ(graph.halo, (Halo{7, 8}));
  EXPECT_EQ(graph.nodes[1].inputs, (Indices{1, 0}));  // the step before, and then the job's input
}

TEST(Graph, RunsOneKernelOnEachBandByItself) {
  const Graph graph({{bound_expression("A + 1")}}, {Band{}, {PixelType::int32}}, true);
  EXPECT_EQ(graph.kernels.size(), 1U);
  EXPECT_EQ(graph.nodes.at(1).inputs, Indices{1});
  EXPECT_EQ(graph.outputs.at(0).values, (Indices{2, 3}));
  EXPECT_EQ(graph.wide_type, PixelType::int32);
}

}  // namespace
}  // namespace rasterproc::test
