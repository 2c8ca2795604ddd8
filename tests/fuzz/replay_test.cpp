#include <filesystem>

#include "fuzz/parsers.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

/// tests/fuzz/found holds the fuzzer's seeds, and every failing input that `./dev fuzz` has saved.
TEST(FuzzCorpus, NoSavedInputCrashesAParser) {
  int files = 0;
  for (const std::filesystem::path& path :
       std::filesystem::directory_iterator(RASTERPROC_SOURCE_DIR "/tests/fuzz/found")) {
    const std::string text = read_text(path.string());
    EXPECT_NO_THROW(
        LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()))
        << path;
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace rasterproc::test
