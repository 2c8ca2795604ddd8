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
  std::string file;    ///< From the project's root.
  std::string folder;  ///< Of the engine, or "apps".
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
      const std::string folder = *file.begin() == "apps" ? *file.begin() : *++file.begin();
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

TEST(Layers, DependOnlyDownwards) {
  const std::map<std::string, std::set<std::string>> may_include{
      {"include", {}},
      {"core", {"core"}},
      {"budget", {"budget", "core"}},
      {"kernel", {"kernel", "core"}},
      {"raster", {"raster", "core"}},
      {"io", {"io", "raster", "core"}},
      {"device", {"device", "budget", "core"}},
      {"pipeline", {"pipeline", "raster", "core"}},
      {"job", {"job", "pipeline", "device", "io", "raster", "kernel", "budget", "core"}},
      {"bindings", {"bindings"}},
      {"apps", {}}};
  const std::vector<Include> includes = all_includes();
  ASSERT_GT(includes.size(), 100U);
  for (const auto& [file, folder, header, is_ours] : includes) {
    const std::size_t slash = header.find('/');
    if (!is_ours || header.starts_with("rasterproc/") ||
        (folder == "apps" && slash == std::string_view::npos))
      continue;
    EXPECT_TRUE(may_include.at(folder).contains(header.substr(0, slash)))
        << file << " includes " << header;
  }
}

TEST(Layers, KeepEachLibraryInOnePlace) {
  const std::map<std::string, std::string> home_of{{"CL/", "engine/device/"},
                                                   {"gdal", "engine/io/"},
                                                   {"cpl_", "engine/io/"},
                                                   {"ogr_", "engine/io/"},
                                                   {"tiff", "engine/io/"},
                                                   {"oneapi/", "engine/pipeline/"},
                                                   {"tbb/", "engine/pipeline/"},
                                                   {"libdeflate", "engine/io/"},
                                                   {"zstd", "engine/io/"},
                                                   {"nanobind/", "engine/bindings/python.cpp"},
                                                   {"iostream", "apps/"},
                                                   {"sys/", "engine/core/system.cpp"},
                                                   {"unistd.h", "engine/core/system.cpp"},
                                                   {"fcntl.h", "engine/core/system.cpp"}};
  const std::vector<Include> includes = all_includes();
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
  EXPECT_TRUE(homes.contains("device/context.hpp"));
}

TEST(Layers, PublicHeadersNeedOnlyTheStandardLibrary) {
  for (const auto& [file, folder, header, is_ours] : all_includes()) {
    if (folder != "include" || is_ours) continue;
    EXPECT_EQ(header.find_first_of("./"), std::string_view::npos) << file << " includes " << header;
  }
}

}  // namespace
}  // namespace rasterproc::test
