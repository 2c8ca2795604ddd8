// The wiring of chains into a graph, which needs neither a file nor a device.

#include "plan/graph.hpp"

#include "support/binding.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

using Indices = std::vector<std::size_t>;

Step calc_step(const std::string& text) { return {Kernel::from_expression(text)}; }

TEST(Graph, GivesEachNodeTheMarginThatLaterNodesReach) {
  const Graph graph =
      graph_for({{calc_step("A(1, 0)"), calc_step("A(2, 5) + B"), calc_step("A(0, 3)")},
                 {calc_step("A(7, 1)")}},
                {{Band{}}});
  ASSERT_EQ(graph.nodes.size(), 4U);
  EXPECT_EQ(graph.nodes[0].margin, (Halo{2, 8}));
  EXPECT_EQ(graph.nodes[1].margin, (Halo{0, 3}));
  EXPECT_EQ(graph.nodes[2].margin, Halo{});
  EXPECT_EQ(graph.halo, (Halo{7, 8}));
  EXPECT_EQ(graph.nodes[1].inputs, (Indices{1, 0}));  // the step before, and then the job's input
}

TEST(Graph, RunsOneKernelOnEachBandByItself) {
  const Graph graph = graph_for({{calc_step("A + 1")}}, {{Band{}, {PixelType::int32}}});
  EXPECT_EQ(graph.kernels.size(), 1U);
  EXPECT_EQ(graph.nodes.at(1).inputs, Indices{1});
  EXPECT_EQ(graph.outputs.at(0).values, (Indices{2, 3}));
  EXPECT_EQ(graph.wide_type, PixelType::int32);
}

}  // namespace
}  // namespace rasterproc::test
