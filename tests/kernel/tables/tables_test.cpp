// Weights, colour ramps and tables of classes, as people type them and as programs save them.

#include <cmath>

#include "kernel/tables/class_table.hpp"
#include "kernel/tables/ramp.hpp"
#include "options/table_files.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

using TableNumbers = std::vector<double>;
/// Texts of tables, each with a part of the message that refuses it.
using TableMistakes = std::vector<std::pair<std::string, std::string>>;

constexpr double unbounded = std::numeric_limits<double>::infinity();

class SavedTables : public InFolder {
 protected:
  /// The files of a job whose parameter names "table.csv", which holds that text.
  static TableFiles saved(const std::string& text) {
    const Step step{Kernel::find("convolve"), {{"weights", write_text("table.csv", text)}}};
    return read_table_files({.inputs = {}, .chains = {{{step}, {}}}});
  }

  /// The value, red, green, blue and alpha of each stop in turn.
  static TableNumbers stops_of(const Ramp& ramp, Interval range = {}) {
    TableNumbers numbers = ramp.matrix(range).values;
    numbers.resize(5 * ramp.stops.size());
    return numbers;
  }
};

TEST_F(SavedTables, WeightsAreTheSameHoweverTheyAreSaved) {
  for (const char* text :
       {"1 0.5 -1\n2 4 2\n0 0.25 3", "  1   1/2  -1  # north\n\n+2\t4 2\n0 .25 3e0\n\n",
        "1,0.5,-1\r2,4,2\r0,0.25,3\r", "1, 0.5, -1; 2, 4, 2; 0, 0.25, 3\n",
        "1 0.5 -1;\n2 4 2;\n0 0.25 3;\n", "\uFEFF1;0,5;-1\r\n2;4;2\r\n0;0,25;3\r\n",
        "sep=;\n1;0.5;-1;;\n;;;;\n2;4;2;;\n0;0.25;3;;\n", "1\t0,5\t-1\n2\t4\t2\n0\t0,25\t3\n",
        "\"1\",\"0,5\",\"-1\"\n\"2\",\"4\",\"2\"\n\"0\",\"0,25\",\"3\"\n",
        "My filter,,\nwest,centre,east\n1,0.5,-1\n2,4,2\n0,0.25,3\n,,\n"}) {
    SCOPED_TRACE(text);
    const Matrix weights = read_matrix("table.csv", saved(text));
    EXPECT_EQ(weights.size, (Size{3, 3}));
    EXPECT_EQ(weights.values, (TableNumbers{1, 0.5, -1, 2, 4, 2, 0, 0.25, 3}));
  }
}

TEST_F(SavedTables, AMistypedRowOfWeightsIsNeverLeftOut) {
  for (const auto& mistake :
       TableMistakes{{"1 2 1\n2 four 2\n1 2 1", "is not a number"},
                     {"1 2 1\n2 4 2\nl 2 1", "is not a number"},
                     {"l 2 1\n2 4 2\n1 2 1", "is not a number"},
                     {"1;2;1\n2;;2\n1;2;1", "a cell is empty"},
                     {"1,2,1\n#DIV/0!,4,2\n1,2,1", "line 2: '#DIV/0' is not a number"},
                     {"1;2;1\n", "a semicolon ends a row"},

                     {"1 2 1\n2 4\n1 2 1", "row 2 has 2 values"}}) {
    EXPECT_FAILS(usage, mistake.second, read_matrix("table.csv", saved(mistake.first)))
        << mistake.first;
  }
}

TEST_F(SavedTables, ClassesAreTheSameHoweverTheyAreSaved) {
  for (const char* text :
       {"-inf,2.5,1,Flat land\n2.5,inf,20,Steep",
        "low,high,value,label\r\n-inf,2.5,1,Flat land\r\n2.5,inf,20,Steep\r\n",
        "\uFEFFVon;Bis;Wert;Name\r\n-inf;2,5;1;Flat land\r\n2,5;inf;20;Steep\r\n",
        "Slopes 2024;;;\n;;;\nlow;high;value\n-Inf;2,5;1;Flat land\n;;;\n2,5;Inf;20;Steep\n;;;\n",
        "-inf\t2,5\t1\tFlat land\n2,5\t+inf\t20\tSteep\n",
        "# classes\n-inf  2.5  1  Flat land\n\n 2.5  inf  20 Steep \n",
        "-inf , 2.5 , 1 , Flat land\n2.5 , inf , 20 , Steep\n",
        "-inf; 2,5; 1; Flat land\n2,5; inf; 20; Steep\n",
        "\"low\"\n\"-inf\",\"2,5\",\"1\",\"Flat land\"\n\"2,5\",\"inf\",\"20\",\"Steep\"\n",
        "-INF,2.50E+00,1.0,Flat land,,\r2.50E+00,INF,20.0,Steep,,\r"}) {
    SCOPED_TRACE(text);
    const ClassTable table = read_class_table("table.csv", saved(text));
    EXPECT_EQ(table.rows.values, (TableNumbers{-unbounded, 2.5, 1, 2.5, unbounded, 20}));
    EXPECT_EQ(table.labels, (std::map<int, std::string>{{1, "Flat land"}, {20, "Steep"}}));
  }
}

TEST_F(SavedTables, ATablesDecimalsTellWhichMarkPartsThousands) {
  for (const char* text :
       {"0,5;1.000;1\n1.000;2.500.000;2\n", "0.5\t1,000\t1\n1,000\t2500000\t2\n",
        "0,5;1.000,0;1\n1.000;2500000;2\n", "0.5,\"1,000\",1\n1000,\"2,500,000\",2\n"}) {
    EXPECT_EQ(read_class_table("table.csv", saved(text)).rows.values,
              (TableNumbers{0.5, 1000, 1, 1000, 2'500'000, 2}))
        << text;
  }
  for (const char* text : {"0;1.125;1\n", "0;1,125;1\n", "0.0,1.125,1\n"})
    EXPECT_EQ(read_class_table("table.csv", saved(text)).rows.values, (TableNumbers{0, 1.125, 1}));
}

TEST_F(SavedTables, AHeaderNamesTheColumnsOfClasses) {
  for (const char* text :
       {"Value,Low,High,Label\n1,10,50,Flat land\n2,50,200\n",
        ",low,high,value,name\n0,10,50,1,Flat land\n1,50,200,2,\n",
        "Low to high\nClass name;New value;MaxValue;min_value\nFlat land;1;50;10\n;2;200;50",
        "id,label,colour,from,to,class\n7,Flat land,green,10,50,1\n8,,red,50,200,2\n",
        "value  min  max\n1  10  50  Flat land\n2  50  200\n",
        "Wert;Untergrenze;Obergrenze;Name\n1;10;50;Flat land\n2;50;200\n",
        "min,max,score,note\n10,50,1,Flat land\n50,200,2\n"}) {
    SCOPED_TRACE(text);
    const ClassTable table = read_class_table("table.csv", saved(text));
    EXPECT_EQ(table.rows.values, (TableNumbers{10, 50, 1, 50, 200, 2}));
    EXPECT_EQ(table.labels, (std::map<int, std::string>{{1, "Flat land"}}));
  }
}

TEST_F(SavedTables, RowsOfOldAndNewAreRangesOfOneValue) {
  const TableNumbers wanted{10, 10, 1, 40, 40, 2};
  for (const char* text :
       {"10,1\n40,2\n", "old;new\n10;1\n40;2\n", "new,old\n1,10\n2,40\n", "from,to\n10,1\n40,2\n",
        "Land class table\nclass,value\n10,1\n40,2\n", "10 1 Forest\n40 2 Crops\n",
        "Value,Count,NewValue\n10,977,1\n40,12,2\n"})
    EXPECT_EQ(read_class_table("table.csv", saved(text)).rows.values, wanted) << text;
  EXPECT_EQ(read_class_table("10,1; 40,2").rows.values, wanted);
}

TEST_F(SavedTables, AQuotedLabelKeepsItsSeparatorsAndQuotes) {
  const ClassTable table = read_class_table(
      "table.csv", saved("0,1,1,\"Wet, \"\"boggy\"\"; low\"\n1,2,2\n2,3,3,Höhe\n"));
  EXPECT_EQ(table.labels, (std::map<int, std::string>{{1, "Wet, \"boggy\"; low"}, {3, "Höhe"}}));
}

TEST_F(SavedTables, ClassesMayBeGivenInPlaceBetweenSemicolons) {
  EXPECT_EQ(read_class_table("0,5,1;5,inf,2").rows.values,
            (TableNumbers{0, 5, 1, 5, unbounded, 2}));
  EXPECT_EQ(read_class_table("table.csv", saved("0;2,5;1\n")).rows.values,
            (TableNumbers{0, 2.5, 1}));
}

TEST_F(SavedTables, AnAmbiguousOrMistypedClassIsRefusedWithItsLine) {
  for (const auto& mistake :
       TableMistakes{{"low,high,value\n0,5,1\n5,9\n",
                      "table.csv: line 3: a row has a low bound, a high bound, a value"},
                     {"0,5,1\n9,5,2\n", "line 2: no cell is at least 9 and less than 5"},
                     {"0,5\n5,9,2\n", "line 2: a row has an old value, a new one"},
                     {"0,5,1\n5,,2\n", "line 2: a cell is empty"},
                     {"0,5,1\n5,\"1,500\",2\n", "may be 1.500 or 1500"},
                     {",5,1\n5,9,2\n", "line 1: a cell is empty"},
                     {"O,5,1\n5,9,2\n", "line 1: 'O' is not a number"},
                     {"O 5 1\n5 9 2\n", "is not a number"},
                     {"0,5,1\n5,9,forest\n", "line 2: 'forest' is not a number"},
                     {"0;2,5;1\n2.5;1.000;2\n", "line 2: '1.000' may be 1.000 or 1000"},
                     {"0;1,500;1\n1,500;2.000;2\n", "line 1: '1,500' may be 1.500 or 1500"},
                     {"0,5 10 1\n", "line 1: '0,5' may be one value or two"},
                     {"0 2,5 7\n2,5 9 8\n", "write decimals with a point"},
                     {"0 2,5 7\n", "write decimals with a point"},
                     {"0,5,1\n#N/A,9,2\n", "line 2: '#N/A' is not a number"},
                     {"low,high,value\n", "there are no values"}}) {
    EXPECT_FAILS(usage, mistake.second, read_class_table("table.csv", saved(mistake.first)))
        << mistake.first;
  }
  EXPECT_FAILS(usage, "there is no file lost.csv", read_class_table("lost.csv"));
}

TEST_F(SavedTables, ARampIsTheSameInEachOfGdaldemsSpellings) {
  for (const char* text :
       {"-1.5 0 0 255\n100 255 255 255 255\nnv 1 2 3 4",
        "100,255,255,255\r\n-1.5,0,0,255\r\nnv,1,2,3,4\r\n",
        "nv 1:2:3:4\n-1.5 0:0:255\n100:255:255:255\n",
        "# heights\n\n100\t\twhite\n-1.5   Blue\nNV\t1\t2\t3\t4\n",
        "-1.5, blue\n100: white\nnv, 1, 2, 3, 4\n",
        "-1.5\t0 0 255\n100\t255 255 255\nnv\t1 2 3 4\n",
        "\uFEFFheight;r;g;b;a\r\n-1,5;0;0;255;\r\n100;255;255;255;\r\nnv;1;2;3;4\r\n"}) {
    SCOPED_TRACE(text);
    const Ramp ramp = read_ramp("table.csv", saved(text));
    EXPECT_EQ(stops_of(ramp), (TableNumbers{-1.5, 0, 0, 255, 255, 100, 255, 255, 255, 255}));
    EXPECT_EQ(ramp.for_missing, (Ramp::Rgba{1, 2, 3, 4}));
    EXPECT_FALSE(ramp.has_percentages());
  }
}

TEST_F(SavedTables, AColourMapOfQgisKeepsItsKindAndLosesItsLabels) {
  for (const auto& [name, kind] : {std::pair("INTERPOLATED", Ramp::Kind::interpolated),
                                   {"DISCRETE", Ramp::Kind::discrete},
                                   {"EXACT", Ramp::Kind::exact}}) {
    const Ramp ramp = read_ramp(
        "table.csv",
        saved(std::string("# QGIS Generated Color Map Export File\r\nINTERPOLATION:") + name +
              "\r\n0.5,215,25,28,255,<= 0,5000\r\n12,255,255,191,128,0,5 - 12; "
              "mid\r\ninf,43,131,186,255,> 12\r\n"));
    EXPECT_EQ(ramp.kind, kind);
    EXPECT_EQ(stops_of(ramp), (TableNumbers{0.5, 215, 25, 28, 255, 12, 255, 255, 191, 128,
                                            unbounded, 43, 131, 186, 255}));
    EXPECT_FALSE(ramp.for_missing);
  }
}

TEST_F(SavedTables, PercentagesOfARampSpanTheRangeAndSortAmongItsValues) {
  const Ramp ramp = read_ramp("0% black; 25% red; 100% white; 250 green");
  EXPECT_TRUE(ramp.has_percentages());
  EXPECT_EQ(stops_of(ramp, {200, 600}),
            (TableNumbers{200, 0,   0, 0, 255, 250, 0,   255, 0,   255,
                          300, 255, 0, 0, 255, 600, 255, 255, 255, 255}));
}

TEST_F(SavedTables, NamedRampsSpanTheRange) {
  EXPECT_EQ(stops_of(read_ramp("grey"), {-5, 5}),
            (TableNumbers{-5, 0, 0, 0, 255, 5, 255, 255, 255, 255}));
  for (const char* name : {"terrain", "viridis"}) {
    const TableNumbers stops = stops_of(read_ramp(name), {-5, 5});
    EXPECT_EQ(stops.at(0), -5) << name;
    EXPECT_EQ(stops.at(stops.size() - 5), 5) << name;
  }
  EXPECT_FAILS(usage, "did you mean 'viridis'?", read_ramp("virdis"));
}

TEST_F(SavedTables, AMistypedColourIsRefusedWithItsLine) {
  for (const auto& mistake :
       TableMistakes{{"0 0 0 0\n9 255 255\n",
                      "table.csv: line 2: a row has a value, and then red, green and blue"},
                     {"0 0 0 0\n9 256 0 0\n", "line 2: 256 is not a part of a colour"},
                     {"0 0 0 0 -1\n", "line 1: -1 is not a part of a colour"},
                     {"0 black\n9 whte\n", "line 2: 'whte' is not a colour; did you mean 'white'?"},
                     {"0 0 0 0\nten 1 1 1\n", "line 2"},
                     {"0,5 10 20 30\n", "line 1: '0,5' may be one value or two"},
                     {"nv 0 0 0 0\n", "no value has a colour"}}) {
    EXPECT_FAILS(usage, mistake.second, read_ramp("table.csv", saved(mistake.first)))
        << mistake.first;
  }
}

TEST(Intervals, AreTwoDifferentFiniteNumbers) {
  const Interval interval = read_interval("-2.5,1e3");
  EXPECT_EQ(interval.low, -2.5);
  EXPECT_EQ(interval.high, 1000);
  for (const auto& mistake : TableMistakes{{"5", "is not LOW,HIGH"},
                                           {"0,5,1,5", "with a point for decimals"},
                                           {"0,high", "'high' is not a number"},
                                           {"3,3", "two different, finite numbers"},
                                           {"0,inf", "two different, finite numbers"}}) {
    EXPECT_FAILS(usage, mistake.second, read_interval(mistake.first));
  }
}

}  // namespace
}  // namespace rasterproc::test
