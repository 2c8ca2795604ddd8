// Which folder may include what. docs/architecture.md draws the same picture.

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/text.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

struct Include {
  std::string file;    ///< The including file, from the project's root.
  std::string folder;  ///< The file's folder in the engine, such as "io/read", or "apps".
  std::string header;
  bool is_ours;
};

std::vector<Include> all_includes() {
  const fs::path root = RASTERPROC_SOURCE_DIR;
  std::vector<Include> includes;
  for (const char* top : {"engine", "apps"}) {
    for (const fs::path& path : fs::recursive_directory_iterator(root / top)) {
      if (path.extension() != ".cpp" && path.extension() != ".hpp") continue;
      if (path.parent_path().filename() == "examples") continue;  // they stand for users' programs
      const fs::path file = path.lexically_relative(root);
      const std::string folder = *file.begin() == "apps"
                                     ? "apps"
                                     : file.parent_path().lexically_relative("engine").string();
      const std::string text = read_text(path);
      for (std::string_view line : split_lines(text)) {
        if (!line.starts_with("#include ")) continue;
        line.remove_prefix(line.find_first_of("\"<"));
        includes.push_back({file, folder,
                            std::string(line.substr(1, line.find_first_of("\">", 1) - 1)),
                            line[0] == '"'});
      }
    }
  }
  return includes;
}

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
  // Besides the folders listed, every folder of the engine but the bindings may include itself and
  // core.
  const std::map<std::string, std::set<std::string>> may_include{
      {"core", {}},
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
      {"io/gdal", {"raster"}},
      {"io/checks", {"io/gdal", "raster"}},
      {"io/publish", {"io/remote", "io/gdal"}},
      {"io/tiff", {"io/publish", "io/gdal", "raster"}},
      {"io/remote", {"io/gdal"}},
      {"io/scratch", {"io/tiff", "raster", "schedule"}},
      {"io/mosaic", {"io/gdal", "raster"}},
      {"io/read", {"io/mosaic", "io/remote", "io/checks", "io/tiff", "io/gdal", "raster"}},
      {"io/write", {"io/publish", "io/tiff", "io/gdal", "raster"}},
      {"device/driver", {"budget", "schedule"}},
      {"device/slots", {"device/driver", "schedule"}},
      {"device", {"device/slots", "device/driver", "budget", "schedule"}},
      {"pipeline", {"raster", "schedule"}},
      {"whole", {"pipeline", "io/scratch", "raster"}},
      {"whole/operations", {"whole"}},
      {"plan",
       {"whole", "io/scratch", "device", "device/driver", "budget", "kernel", "kernel/codegen",
        "raster"}},
      {"run",
       {"plan", "device", "kernel", "kernel/tables", "pipeline", "io/read", "io/write",
        "io/publish", "io/scratch", "io/gdal", "whole", "raster", "schedule"}},
      {"api",
       {"run", "plan", "device/driver", "io/write", "io/publish", "kernel", "kernel/expression",
        "kernel/header", "kernel/source", "raster"}}};
  const std::vector<Include> includes = all_includes();
  ASSERT_GT(includes.size(), 100U);
  for (const auto& [file, folder, header, is_ours] : includes) {
    const std::string from = fs::path(header).parent_path();
    if (!is_ours || from == "rasterproc" || from == folder || (folder == "apps" && from.empty()))
      continue;
    const auto allowed = may_include.find(folder);
    EXPECT_TRUE(allowed != may_include.end() && (from == "core" || allowed->second.contains(from)))
        << file << " includes " << header;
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
                                                   {"zstd", "engine/io/"},
                                                   {"openssl/", "engine/run/fingerprint.cpp"},
                                                   {"nanobind/", "engine/bindings/python.cpp"},
                                                   {"iostream", "apps/"},
                                                   {"sys/", "engine/os/posix/"},
                                                   {"unistd.h", "engine/os/posix/"},
                                                   {"fcntl.h", "engine/os/posix/"}};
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
