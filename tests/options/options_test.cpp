// The table of options, and how messages spell them for each kind of caller.

#include <algorithm>
#include <filesystem>
#include <regex>

#include "options/spelling.hpp"
#include "options/table.hpp"
#include "rasterproc/rasterproc.h"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

TEST(OptionTable, GivesEveryOptionASetterAndItsSpellingsUnlessItIsAnArgument) {
  Names arguments;
  for (const Option& option : options()) {
    if (std::holds_alternative<std::monostate>(option.set)) {
      arguments.emplace_back(option.name);
    } else {
      EXPECT_NE(option.cpp, "") << option.name;
      EXPECT_EQ(option.python.empty(), option.name == "param") << option.name;
    }
  }
  EXPECT_EQ(arguments, (Names{"kernel", "calc", "entry", "to", "device"}));
}

/// The records in which an option comes back with the value that it was set to, by their initials.
template <typename Scope>
std::string records_holding(Scope scope, const Option& option, const std::string& value) {
  if (!std::holds_alternative<Option::Setter<Scope>>(option.set)) return {};
  set_option(scope, option.name, value);
  std::string initials;
  for (const auto& [record, initial] : {std::pair(Record::job_file, 'j'),
                                        {Record::provenance, 'p'},
                                        {Record::fingerprint, 'f'},
                                        {Record::identity, 'i'}}) {
    for (const GivenOption& given : given_options(scope, record))
      initials += given.option.name == option.name && given.values == Names{value} ? initial : '?';
  }
  return initials;
}

TEST(OptionTable, GivesEachOptionBackForTheRecordsThatItBelongsIn) {
  const std::map<std::string, Names> samples{
      {"jpfi",
       {"halo 1,2", "channels 3", "param a=b c", "edge mirror", "outputs a,b", "as x", "from x,y",
        "true-ground true", "repeat 3", "group month"}},
      {"jfi",
       {"band 1", "src-nodata -9", "src-crs EPSG:4326", "oo A=B", "name x", "dst-crs EPSG:3857",
        "resolution 0.1,2", "extent union", "resampling cubic"}},
      {"j",
       {"like a.tif", "bbox 0,1,2.5,3", "bbox-crs EPSG:4326", "cutline a.shp", "window 1,2,3,4",
        "precision double"}},
      {"i",
       {"of COG", "co A=B", "ot int16", "nodata none", "clamp true", "compress true", "stats true",
        "preview a.png", "storage image", "check true", "zoom 3-9", "encoding mapbox"}},
      {"",
       {"overwrite true", "resume true", "device-memory 1G", "host-memory 1G", "tile 3x4",
        "threads 2", "temp-dir a", "rough-overviews true"}}};
  std::ptrdiff_t tried = 0;
  for (const auto& [records, settings] : samples) {
    for (const std::string& setting : settings) {
      const std::string name = setting.substr(0, setting.find(' '));
      const std::string value = setting.substr(name.size() + 1);
      const Option& option = *std::ranges::find(options(), name, &Option::name);
      EXPECT_EQ(records_holding(Input{}, option, value) + records_holding(Output{}, option, value) +
                    records_holding(Step{Kernel::find("slope")}, option, value) +
                    records_holding(Job{}, option, value),
                records)
          << name;
      ++tried;
    }
  }
  EXPECT_EQ(tried, std::ranges::count_if(options(),
                                         [](const Option& each) { return each.set.index() > 0; }));
}

TEST(OptionTable, HasEveryOptionThatAMessageNames) {
  const std::regex flag(R"((.)--([a-z][a-z-]*))");
  const std::regex literal(R"("(\\.|[^"\\\n])*")");
  int found = 0;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(RASTERPROC_SOURCE_DIR "/engine")) {
    // provenance.cpp writes out command lines on purpose.
    if (path.extension() != ".cpp" || path.stem() == "provenance") continue;
    const std::string source = read_text(path.string());
    if (source.find("--") == std::string::npos) continue;
    for (std::sregex_iterator each(source.begin(), source.end(), literal), end; each != end;
         ++each) {
      const std::string text = each->str();
      for (std::sregex_iterator use(text.begin(), text.end(), flag); use != end; ++use, ++found) {
        EXPECT_EQ((*use)[1], "`") << path << ": " << text;
        EXPECT_EQ(std::ranges::count(options(), use->str(2), &Option::name), 1)
            << path << ": " << text;
      }
    }
  }
  EXPECT_GT(found, 50);
}

TEST(OptionSpelling, FollowsTheKindOfCaller) {
  constexpr std::string_view message =
      "`--resume`, `--ot Int16`, `--src-nodata -9`, `--param r=VALUE`, `--calc`";
  EXPECT_EQ(respelled(message, Spelling::command_line),
            "--resume, --ot Int16, --src-nodata -9, --param r=VALUE, --calc");
  EXPECT_EQ(respelled(message, Spelling::python),
            R"(`resume=True`, `dtype="Int16"`, `src_nodata=-9`, `r=VALUE`, the expression)");
  EXPECT_EQ(respelled("`--resume`, `--ot Int16`", Spelling::c),
            R"(the option "resume", the option "ot" (Int16))");
  EXPECT_EQ(respelled("`--ot Int16`, `--nodata none`", Spelling::cpp),
            "Output::type (Int16), Output::mask");
}

TEST(OptionSpelling, LeavesAUsersOwnTextAlone) {
  constexpr std::string_view message = "cannot open --overwrite.tif or `--other` or `--of";
  EXPECT_EQ(respelled(message, Spelling::python), message);
}

class MessageSpelling : public JobTest {};

TEST_F(MessageSpelling, ErrorsAndWorkerThreadWarningsUseTheCallersSpelling) {
  const Job job = slope_of(surface({600, 600}, [](double, double) { return -9999; }));
  {
    const ScopedSpelling spelling(Spelling::python);
    EXPECT_TRUE(contains(engine.run(job).warnings.at(0), R"(`src_nodata="none"` keeps)"));
    EXPECT_FAILS(output, "give `overwrite=True` to", engine.run(job));
  }
  EXPECT_FAILS(output, "give Output::overwrite to", engine.run(job));
}

TEST_F(MessageSpelling, TheCApiNamesOptionsAsCDoes) {
  rasterproc_job* job = nullptr;
  ASSERT_EQ(rasterproc_job_new(&job), RASTERPROC_OK);
  EXPECT_EQ(rasterproc_job_option(job, "threads", "many"), RASTERPROC_USAGE);
  EXPECT_TRUE(contains(rasterproc_message(), R"(the option "threads": 'many')"));
  rasterproc_job_free(job);
}

}  // namespace
}  // namespace rasterproc::test
