// Which folder may include what. docs/architecture.md draws the same picture.

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <set>

#include "core/text.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

struct SourceFile {
  std::string file;    ///< From the project's root.
  std::string folder;  ///< Its folder in the engine, such as "io/read", or "apps".
  std::string text;
};

struct Include {
  std::string file;  ///< The including file, and its folder.
  std::string folder;
  std::string header;
  bool is_ours;
};

std::vector<SourceFile> all_sources() {
  const fs::path root = RASTERPROC_SOURCE_DIR;
  std::vector<SourceFile> sources;
  for (const char* top : {"engine", "apps"}) {
    for (const fs::path& path : fs::recursive_directory_iterator(root / top)) {
      if (path.extension() != ".cpp" && path.extension() != ".hpp") continue;
      if (path.parent_path().filename() == "examples") continue;  // they stand for users' programs
      const fs::path file = path.lexically_relative(root);
      const std::string folder =
          *file.begin() == "apps"
              ? "apps"
              : file.parent_path().lexically_relative("engine").generic_string();
      sources.push_back({file.generic_string(), folder, read_text(path.string())});
    }
  }
  return sources;
}

std::vector<Include> all_includes() {
  std::vector<Include> includes;
  for (const auto& [file, folder, text] : all_sources()) {
    for (std::string_view line : split_lines(text)) {
      if (!line.starts_with("#include ")) continue;
      line.remove_prefix(line.find_first_of("\"<"));
      includes.push_back({file, folder,
                          std::string(line.substr(1, line.find_first_of("\">", 1) - 1)),
                          line[0] == '"'});
    }
  }
  return includes;
}

/// Besides the folders listed, every folder of the engine but the bindings may use itself, core and
/// os.
const std::map<std::string, std::set<std::string>> lower_layers{
    {"core", {}},
    {"os", {}},
    {"os/posix", {}},
    {"os/linux", {"os/posix"}},
    {"os/macos", {"os/posix"}},
    {"os/windows", {}},
    {"schedule", {}},
    {"budget", {"schedule"}},
    {"kernel/source", {}},
    {"kernel/expression", {"kernel/source"}},
    {"kernel/header", {"kernel/expression", "kernel/source"}},
    {"kernel/tables", {"kernel/source"}},
    {"kernel",
     {"kernel/expression", "kernel/header", "kernel/source", "kernel/tables", "schedule"}},
    {"kernel/codegen", {"kernel", "kernel/source", "schedule"}},
    {"raster", {"schedule"}},
    {"shapes", {"raster"}},
    {"io/gdal", {"raster"}},
    {"io/checks", {"io/gdal", "raster"}},
    {"io/publish", {"io/remote", "io/gdal"}},
    {"io/tiff", {"io/publish", "io/gdal", "raster"}},
    {"io/remote", {"io/gdal"}},
    {"io/scratch", {"io/publish", "io/tiff", "raster", "schedule"}},
    {"io/vector", {"io/gdal", "shapes", "raster"}},
    {"resample", {"device", "budget", "raster", "schedule"}},
    {"io/mosaic", {"resample", "io/gdal", "raster"}},
    {"io/read",
     {"io/vector", "shapes", "io/mosaic", "io/remote", "io/checks", "io/tiff", "io/gdal",
      "raster"}},
    {"io/write", {"io/vector", "io/publish", "io/tiff", "io/gdal", "raster"}},
    {"io/tiles", {"io/write", "io/vector", "io/publish", "io/gdal", "raster"}},
    {"device/driver", {"budget", "schedule"}},
    {"device/slots", {"device/driver", "schedule"}},
    {"device", {"device/slots", "device/driver", "kernel/source", "budget", "schedule"}},
    {"pipeline", {"shapes", "raster", "schedule"}},
    {"reduce", {"io/scratch", "raster", "schedule"}},
    {"trace", {"io/scratch", "shapes", "raster"}},
    {"whole", {"device", "budget", "pipeline", "io/scratch", "io/vector", "shapes", "raster"}},
    {"whole/operations", {"whole"}},
    {"plan",
     {"whole", "io/scratch", "device", "device/driver", "budget", "kernel", "kernel/codegen",
      "kernel/expression", "raster"}},
    {"consumers",
     {"plan", "reduce", "trace", "whole", "io/scratch", "io/vector", "shapes", "raster"}},
    {"consumers/drainage", {"consumers", "whole", "trace", "io/scratch"}},
    {"consumers/kernels",
     {"consumers", "reduce", "trace", "whole", "pipeline", "io/scratch", "kernel", "raster"}},
    {"options", {"kernel", "kernel/source", "kernel/tables", "io/vector", "io/gdal"}},
    {"job",
     {"consumers", "consumers/kernels", "reduce", "shapes", "options", "plan", "whole", "io/read",
      "io/vector", "io/tiles", "io/write", "io/gdal", "raster"}},
    {"resume", {"job", "options", "plan", "kernel", "io/publish"}},
    {"run",
     {"resume", "job", "options", "consumers/kernels", "plan", "reduce", "whole", "device",
      "pipeline", "budget", "io/tiles", "io/write", "io/publish", "io/scratch", "kernel", "raster",
      "schedule"}},
    {"drivers",
     {"run", "resume", "job", "options", "plan", "reduce", "io/read", "io/tiles", "io/write",
      "io/publish", "io/gdal", "raster"}},
    {"api",
     {"drivers", "run", "job", "options", "device/driver", "kernel", "kernel/header",
      "kernel/source", "raster"}}};

bool may_use(const std::string& folder, const std::string& used) {
  const auto lower = lower_layers.find(folder);
  return used == folder || (lower != lower_layers.end() &&
                            (used == "core" || used == "os" || lower->second.contains(used)));
}

/// The functions that each line at the left margin defines or declares, such as "Kernel::find".
std::set<std::string> functions_at_margin(const std::string& text) {
  static const std::regex head(R"(^[A-Za-z][^(=/]*?[ &*]((?:\w+::)?\w+)\()");
  std::set<std::string> names;
  for (const std::string_view line : split_lines(text)) {
    std::match_results<std::string_view::const_iterator> match;
    if (!line.starts_with(' ') && std::regex_search(line.begin(), line.end(), match, head))
      names.insert(match[1]);
  }
  return names;
}

/// Whether the text calls the function, and declares nothing of that name itself.
bool calls(const std::string& text, const std::string& function) {
  bool is_called = false;
  for (auto at = text.find(function + "("); at != std::string::npos;
       at = text.find(function + "(", at + 1)) {
    const auto line = text.rfind('\n', at);
    const std::string before = text.substr(line, at - line);
    static const std::regex other(R"(//|(\w|\.|->|[A-Z]\w*::)$)");
    static const std::regex declaration(R"([\w>] $)");
    if (std::regex_search(before, other)) continue;
    if (std::regex_search(before, declaration) && !before.ends_with("return ")) return false;
    is_called = true;
  }
  return is_called;
}

/// Any folder may include the public headers, so includes do not show a call through one of those.
Names upward_calls(const std::vector<SourceFile>& sources) {
  std::string declarations;
  std::map<std::string, std::set<std::string>> homes;
  for (const auto& [file, folder, text] : sources) {
    if (folder == "include/rasterproc") declarations += text;
    if (!lower_layers.contains(folder) || !file.ends_with(".cpp")) continue;
    for (const std::string& name : functions_at_margin(text)) homes[name].insert(folder);
  }
  const std::set<std::string> free_functions = functions_at_margin(declarations);
  Names found;
  for (const auto& [name, folders] : homes) {
    const std::string owner = name.substr(0, name.find("::"));
    if (!free_functions.contains(name) &&
        declarations.find("RASTERPROC_API " + owner + " {") == std::string::npos)
      continue;
    for (const SourceFile& source : sources) {
      const auto is_lower = [&](const std::string& home) { return may_use(source.folder, home); };
      if (lower_layers.contains(source.folder) && source.folder != "api" &&
          std::ranges::none_of(folders, is_lower) && calls(source.text, name))
        found.push_back(source.file + " calls " + name);
    }
  }
  return found;
}

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
  const std::vector<Include> includes = all_includes();
  ASSERT_GT(includes.size(), 100U);
  for (const auto& [file, folder, header, is_ours] : includes) {
    const std::string from = fs::path(header).parent_path().string();
    if (!is_ours || from == "rasterproc" || (folder == "apps" && from.empty())) continue;
    EXPECT_TRUE(may_use(folder, from)) << file << " includes " << header;
  }
}

TEST(Layers, NoFolderCallsUpThroughThePublicHeaders) {
  std::vector<SourceFile> sources = all_sources();
  EXPECT_EQ(upward_calls(sources), Names{});
  sources.push_back({"a.cpp", "options", "\n  Kernel::find(name);\n"});
  sources.push_back({"b.cpp", "plan", "\n  set_option(job, name, value);\n"});
  EXPECT_EQ(upward_calls(sources), (Names{"a.cpp calls Kernel::find", "b.cpp calls set_option"}));
}

// The public API has a few paths, which become Locations where they come in.
TEST(Layers, OnlyLocationTurnsAPathIntoText) {
  const std::set<std::string> with_paths{"engine/api/kernel.cpp",
                                         "engine/io/publish/atomic_output.cpp"};
  for (const auto& [file, folder, text] : all_sources()) {
    if (!lower_layers.contains(folder) || file.starts_with("engine/core/location") ||
        folder.starts_with("os"))
      continue;
    EXPECT_EQ(text.find(".string()"), std::string::npos) << file;
    EXPECT_EQ(text.find("fs::path"), std::string::npos) << file;
    EXPECT_EQ(text.find("filesystem::path") != std::string::npos, with_paths.contains(file))
        << file;
  }
}

TEST(Layers, OnlyTheSystemLayerListsFoldersOrAsksWhichSystemItIsOn) {
  for (const auto& [file, folder, text] : all_sources()) {
    if (!lower_layers.contains(folder) || folder.starts_with("os")) continue;
    for (const char* word : {"directory_iterator", "fs::remove_all", "filesystem::remove_all",
                             "_WIN32", "__APPLE__", "__linux__"})
      EXPECT_EQ(text.find(word), std::string::npos) << file << " has " << word;
  }
}

TEST(Layers, InputChecksAndTheBudgetAreReachedThroughOneHeaderEach) {
  int uses_of_checks = 0;
  int uses_of_budget = 0;
  for (const auto& [file, folder, header, is_ours] : all_includes()) {
    if (header.starts_with("io/checks/") && folder != "io/checks") {
      EXPECT_EQ(header, "io/checks/check_input.hpp") << file;
      ++uses_of_checks;
    }
    if (header.starts_with("budget/") && folder.starts_with("device")) {
      EXPECT_EQ(header, "budget/limits.hpp") << file;
      ++uses_of_budget;
    }
  }
  EXPECT_GT(uses_of_checks, 0);
  EXPECT_GT(uses_of_budget, 0);
}

TEST(Layers, EachLibraryIsIncludedFromOnePlace) {
  const std::map<std::string, std::string> home_of{{"CL/", "engine/device/"},
                                                   {"gdal", "engine/io/"},
                                                   {"cpl_", "engine/io/"},
                                                   {"ogr_", "engine/io/"},
                                                   {"tiff", "engine/io/"},
                                                   {"oneapi/", "engine/pipeline/"},
                                                   {"tbb/", "engine/pipeline/"},
                                                   {"libdeflate", "engine/io/"},
                                                   {"sqlite3", "engine/io/"},
                                                   {"zstd", "engine/io/"},
                                                   {"openssl/", "engine/os/posix/"},
                                                   {"nanobind/", "engine/bindings/python"},
                                                   {"iostream", "apps/"},
                                                   {"windows.h", "engine/os/windows/"},
                                                   {"sys/", "engine/os/"},
                                                   {"unistd.h", "engine/os/"},
                                                   {"fcntl.h", "engine/os/"}};
  std::vector<Include> includes = all_includes();
  std::erase_if(includes, [](const Include& include) {
    return include.file.starts_with("apps/gdal/") && include.header.starts_with("gdal");
  });
  // One of our own headers that includes a library has the same home, and so on.
  std::map<std::string, std::string> homes = home_of;
  for (int round = 0; round < 5; ++round) {
    for (const Include& include : includes) {
      for (const auto& [prefix, home] : std::map(homes)) {
        if (!include.header.starts_with(prefix)) continue;
        ASSERT_TRUE(include.file.starts_with(home))
            << include.file << " includes " << include.header;
        if (include.file.ends_with(".hpp"))
          homes[include.file.substr(include.file.find('/') + 1)] = home;
      }
    }
  }
  EXPECT_TRUE(homes.contains("device/driver/context.hpp"));
}

TEST(Layers, PublicHeadersNeedOnlyTheStandardLibrary) {
  int checked = 0;
  for (const auto& [file, folder, header, is_ours] : all_includes()) {
    if (folder != "include/rasterproc" || is_ours) continue;
    EXPECT_EQ(header.find_first_of("./"), std::string_view::npos) << file << " includes " << header;
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace rasterproc::test
