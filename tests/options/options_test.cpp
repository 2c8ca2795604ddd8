// The table of options, and how messages spell them for each kind of caller.

#include <algorithm>
#include <filesystem>
#include <regex>

#include "options/spelling.hpp"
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

TEST(OptionTable, HasEveryOptionThatAMessageNames) {
  const std::regex flag(R"((.)--([a-z][a-z-]*))");
  const std::regex literal(R"("(\\.|[^"\\\n])*")");
  int found = 0;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(RASTERPROC_SOURCE_DIR "/engine")) {
    // provenance.cpp and options.cpp write out command lines on purpose.
    if (path.extension() != ".cpp" || path.stem() == "provenance" || path.stem() == "options")
      continue;
    const std::string source = read_text(path);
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
    EXPECT_TRUE(contains(engine.run(job).warnings.at(0), "give `src_nodata=-9999`"));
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
