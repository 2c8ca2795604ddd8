// color_relief and reclassify against their definitions.

#include <cmath>

#include "core/text.hpp"
#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

/// A byte is the nearest to a value that single precision has moved a little.
constexpr double rounding_to_bytes = 0.51;

class TableKernels : public JobTest {
 protected:
  static Cells row_of(const std::vector<double>& values) {
    return {{std::ssize(values), 1}, values};
  }

  const Cells ground = terrain({45, 38}, 0.05);
};

TEST_F(TableKernels, ColorReliefBlendsEachChannelAndHoldsItBeyondTheEnds) {
  write_text("ramp.txt", "812 90 10 20\n790 0 40 255 60\n799.5 200 250 0\n");
  compute("color_relief", {{"ramp", "ramp.txt"}}, ground);
  int band = 0;
  for (const auto& [low, middle, high] :
       {std::array{0.0, 200.0, 90.0}, {40, 250, 10}, {255, 0, 20}}) {
    EXPECT_TRUE(agree(read_raster("out.tif", ++band),
                      blended(ground, {{790, low}, {799.5, middle}, {812, high}}),
                      rounding_to_bytes))
        << band;
  }
  Cells alpha = blended(ground, {{790, 60}, {799.5, 255}});
  for (double& value : alpha.values) value = std::fmax(value, 0);
  EXPECT_TRUE(agree(read_raster("out.tif", 4), alpha, rounding_to_bytes));
}

TEST_F(TableKernels, PercentagesSpanTheGivenRangeOrElseThatOfTheWholeInput) {
  const std::string ramp = "0% black; 50% 30 0 0; 100% white";
  const auto spanning = [this](double low, double high) {
    return blended(ground, {{low, 0}, {(low + high) / 2, 30}, {high, 255}});
  };
  EXPECT_TRUE(agree(compute("color_relief", {{"ramp", ramp}, {"range", "790,805"}}, ground),
                    spanning(790, 805), rounding_to_bytes));
  Job job = job_with({{"in.tif"}}, {{Kernel::find("color_relief"), {{"ramp", ramp}}}});
  job.window = {20, 5, 9, 7};
  EXPECT_TRUE(
      agree(run(job), std::apply(spanning, range_of(ground)).part(*job.window), rounding_to_bytes));
}

TEST_F(TableKernels, ColorReliefPaintsMissingCellsInTheColourForNv) {
  EXPECT_TRUE(agree(compute("color_relief", {{"ramp", "0 black; 1 black; 2 white; nv 9 0 0"}},
                            row_of({missing, 2})),
                    row_of({9, 255})));
}

TEST_F(TableKernels, StepsTakeTheEntryAtOrBelowAndQgisMapsKeepTheirOwnRule) {
  const Cells cells = row_of({-5, 0.1F, 0.2, 7, 8.5, 9, 12});
  const std::string rows = "0.1,10,0,0,255,a\n7,20,0,0,255,b\n9,30,0,0,255,c\n";
  const auto red_of = [&](const std::string& kind, bool steps) {
    return compute(
        "color_relief",
        {{"ramp", write_text("ramp.txt", "INTERPOLATION:" + kind + "\n" + rows)}, {"steps", steps}},
        cells);
  };
  EXPECT_TRUE(agree(red_of("INTERPOLATED", true), row_of({10, 10, 10, 20, 20, 30, 30})));
  EXPECT_TRUE(
      agree(red_of("DISCRETE", false).part({0, 0, 6, 1}), row_of({10, 10, 20, 20, 30, 30})));
  EXPECT_TRUE(
      agree(red_of("EXACT", false), row_of({missing, 10, missing, 20, missing, 30, missing})));
}

TEST_F(TableKernels, APaletteOfGmtHasSlicesAndColoursBeyondThem) {
  const Cells cells = row_of({5, 10, 40, 50, 100, 101, missing});
  for (const char* text :
       {"10 0 0 0 50 100 0 0\n50 150 0 0 100 200 200 0\nB 1 0 0\nF 2 0 0\nN 3 0 0\n",
        "10\tblack\t50\t100/0/0\tL\t;low\n50\t150\t100\t#c8c800\tB\nB\t1\nF\t2/0/0\nN\t3\n",
        "# COLOR_MODEL = RGB\n# RANGE = 10/190\n0 0 4 100\n4 150 9 200\n9 2 18 2\nB 1\nN 3\n"}) {
    const bool goes_on = text[0] == '#';
    EXPECT_TRUE(agree(compute("color_relief", {{"ramp", write_text("ramp.cpt", text)}}, cells),
                      row_of({1, 0, 75, 150, goes_on ? 2.0 : 200.0, 2, 3})))
        << text;
  }
  write_text("hues.cpt", "# COLOR_MODEL = +HSV\n0 0 1 1 120 120 1 1\n");
  EXPECT_TRUE(agree(compute("color_relief", {{"ramp", "hues.cpt"}}, row_of({0, 60, 100, 120})),
                    row_of({255, 255, 85, 0})));
  write_text("gdaldem.cpt", "0 0 0 0\n10 200 0 0\n");
  EXPECT_TRUE(
      agree(compute("color_relief", {{"ramp", "gdaldem.cpt"}}, row_of({5})), row_of({100})));
}

TEST_F(TableKernels, AStyleOfQgisKeepsItsKindAndItsClipping) {
  const auto red_of = [this](const std::string& renderer) {
    write_text(
        "style.qml",
        "<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>\n<qgis><pipe><rasterrenderer " +
            renderer + "</rasterrenderer></pipe></qgis>");
    return compute("color_relief", {{"ramp", "style.qml"}}, row_of({-1, 0, 5, 10, 11}));
  };
  const auto shader = [](const std::string& attributes) {
    return "type='singlebandpseudocolor'><rastershader><colorrampshader " + attributes +
           "><item value='0' color='#140000' label='&lt;= 0'/><item alpha='255' value='10' "
           "color='#c80000'/></colorrampshader></rastershader>";
  };
  EXPECT_TRUE(agree(red_of(shader("colorRampType='INTERPOLATED' clip='0'")),
                    row_of({20, 20, 110, 200, 200})));
  EXPECT_TRUE(agree(red_of(shader("colorRampType='INTERPOLATED' clip='1'")),
                    row_of({missing, 20, 110, 200, missing})));
  EXPECT_TRUE(
      agree(red_of(shader("colorRampType='DISCRETE'")), row_of({20, 20, 200, 200, missing})));
  EXPECT_TRUE(agree(
      red_of(
          "type='paletted'><colorPalette><paletteEntry value='5' color='#070000'/></colorPalette>"),
      row_of({missing, missing, 7, missing, missing})));
  EXPECT_FAILS(usage, "style.qml: it has no colours for values", red_of("type='hillshade'>"));
}

TEST_F(TableKernels, ShadeMultipliesTheColoursButNotAlphaByAHillshade) {
  const Cells light = hillshade_with_edges(ground);
  const Cells grey = blended(ground, {{780, 0}, {820, 255}});
  EXPECT_TRUE(
      agree(compute("color_relief", {{"ramp", "grey"}, {"range", "780,820"}, {"shade", true}},
                    ground, {.transform = {{0, 2, 0, 0, 0, -3}}}),
            {ground.size, [&](auto x, auto y) { return grey.at(x, y) * light.at(x, y) / 255; }},
            rounding_to_bytes));
  EXPECT_TRUE(agree(read_raster("out.tif", 4), {ground.size, [this](auto x, auto y) {
                                                  return std::isnan(ground.at(x, y)) ? 0 : 255;
                                                }}));
}

TEST_F(TableKernels, ShadeTakesTheHillshadesVariantAndZFactor) {
  const Cells light = compute(
      "hillshade", {{"variant", "combined"}, {"z_factor", 3}, {"compute_edges", true}}, ground);
  EXPECT_TRUE(agree(
      compute("color_relief",
              {{"ramp", "0 white"}, {"shade", true}, {"variant", "combined"}, {"z_factor", 3}},
              ground),
      light, 1));
}

TEST_F(TableKernels, ReclassifyTakesTheFirstRowThatHoldsTheCellAndNamesItsClasses) {
  write_text("classes.csv",
             "low;high;value;label\r\n-inf;2,5;1;Low\r\n1;5;-7\r\n8;inf;3;High ground\r\n");
  EXPECT_TRUE(agree(compute("reclassify", {{"table", "classes.csv"}},
                            row_of({-1e29, 1, 2.5, 4.99, 5, 8, 1e29, missing})),
                    row_of({1, 1, -7, -7, -7, 3, 3, missing})));
  const std::string info = gdalinfo("out.tif");
  for (const char* part : {"Type=Int16", "NoData Value=-32768", "1: Low", "3: High ground"})
    EXPECT_TRUE(contains(info, part));
}

TEST_F(TableKernels, TheTopOfARangeBelongsToItUnlessAnotherRowHoldsIt) {
  const Cells cells = row_of({10, 40, 50, 100, 101});
  EXPECT_TRUE(agree(compute("reclassify", {{"table", "10,40,1; 50,100,2"}}, cells),
                    row_of({1, 1, 2, 2, missing})));
  EXPECT_TRUE(agree(compute("reclassify", {{"table", "10,40,1; 40,100,2"}}, cells),
                    row_of({1, 2, 2, 2, missing})));
  EXPECT_TRUE(agree(compute("reclassify", {{"table", "40,7; 100,8; 40,9"}}, cells),
                    row_of({missing, 7, missing, 8, missing})));
}

TEST_F(TableKernels, OthersSaysWhatACellInNoClassGets) {
  const Cells cells = row_of({1, 7.5, missing});
  for (const auto& [others, wanted] : {std::pair("missing", missing),
                                       {"keep", 7.5},
                                       {"0", 0},
                                       {"0.25", 0.25},
                                       {"40000", 40'000}}) {
    EXPECT_TRUE(agree(compute("reclassify", {{"table", "0,5,3"}, {"others", others}}, cells),
                      row_of({3, wanted, missing})))
        << others;
    EXPECT_EQ(report.warnings, Names{}) << others;
  }
  EXPECT_FAILS(usage, "others: 'kept' is not missing, keep or a finite number",
               compute("reclassify", {{"table", "0,5,3"}, {"others", "kept"}}, cells));
}

TEST_F(TableKernels, AWarningCountsTheCellsInNoClassWhateverTheTilesAndLaterSteps) {
  // In each row one cell is missing, one is made so, and 34 are in no class.
  const Cells columns({45, 38},
                      [](auto x, auto) { return x == 44 ? missing : static_cast<double>(x); });
  const Step classes{Kernel::find("reclassify"), {{"table", "0,8,1; 9,9,nan"}}};
  write_raster("in.tif", {columns});
  for (const std::vector<Step>& steps : {std::vector{classes},
                                         {classes, {Kernel::find("focal"), {{"stat", "max"}}}},
                                         {classes, {Kernel::find("regions")}}}) {
    Job job = job_with({{"in.tif"}}, steps);
    for (const std::int64_t side : {16, 64}) {
      job.resources.tile = {side, side};
      run(job);
      EXPECT_TRUE(contains(join(report.warnings), "reclassify has no class for 1292 valid cells,"));
    }
  }
  Job job = job_with({{"in.tif"}}, {classes});
  job.window = {0, 0, 10, 38};
  run(job);
  EXPECT_EQ(report.warnings, Names{});
}

TEST_F(TableKernels, ReclassifyWidensItsTypeForClassesThatInt16CannotHold) {
  for (const double value : {-32768.0, 16'777'217.0, 0.25}) {
    EXPECT_TRUE(
        agree(compute("reclassify", {{"table", "0,1,1; 1,2,2; 2,3," + std::to_string(value)}},
                      row_of({0, 2, 4})),
              row_of({1, value, missing})))
        << value;
  }
}

TEST_F(TableKernels, ReclassifyComparesBoundsInTheTypeOfTheInput) {
  // As a Float32, 0.7 is a little less than as a double.
  Job job = job_for(Kernel::find("reclassify"), row_of({0.7F, std::nextafter(0.7F, 0.0F)}));
  step_of(job).parameters = {{"table", "0,0.7,1; 0.7,16777217,2; 16777217,inf,3"}};
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    job.resources.precision = precision;
    EXPECT_TRUE(agree(run(job), row_of({2, 1})));
  }
  job.resources = {};
  write_raster("in.tif", {row_of({16'777'216, 16'777'217})}, {.type = "Int32"});
  EXPECT_TRUE(agree(run(job), row_of({2, 3})));
}

}  // namespace
}  // namespace rasterproc::test
