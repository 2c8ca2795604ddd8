// The wiring of chains into a graph, which needs neither a file nor a device.

#include "plan/graph.hpp"

#include "plan/scheduler.hpp"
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

TEST(Graph, ComputesASharedStepOnceWithTheMarginOfItsFarthestReader) {
  Step shared = calc_step("A(1, 1)");
  shared.known_as = "shared";
  const Graph graph = graph_for(
      {{shared}, {calc_step("shared(4, 0)")}, {calc_step("shared(1, 2) + shared")}}, {{Band{}}});
  ASSERT_EQ(graph.nodes.size(), 3U);
  EXPECT_EQ(graph.nodes[0].margin, (Halo{4, 2}));
  EXPECT_EQ(graph.halo, (Halo{5, 3}));
  const ScheduledGraph scheduled = schedule_graph(graph, {}, {100, 100}, false);
  EXPECT_EQ(std::ranges::count(scheduled.kernels, &graph.kernels.at(0)), 1);
}

TEST(Graph, PairsLayersByPositionAndLetsOneLayerServeAll) {
  const std::vector<Step> steps{calc_step("A + B + C"), {Kernel::find("series")}};
  const Graph graph = graph_for({steps}, {{{}, {}}, {Band{}}, {{}, {}}});
  ASSERT_EQ(graph.nodes.size(), 3U);
  EXPECT_EQ(graph.nodes[0].inputs, (Indices{0, 2, 3}));
  EXPECT_EQ(graph.nodes[1].inputs, (Indices{1, 2, 4}));
  EXPECT_EQ(graph.nodes[2].stacks.at(0),
            (Indices{graph.nodes[0].outputs.at(0), graph.nodes[1].outputs.at(0)}));
  EXPECT_EQ(graph.outputs.at(0).values.size(), 1U);
  EXPECT_FAILS(input, "has 2 layers and in.tif has 3, so they cannot be paired",
               graph_for({steps}, {{{}, {}}, {Band{}}, {{}, {}, {}}}));
}

}  // namespace
}  // namespace rasterproc::test
