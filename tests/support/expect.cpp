#include "support/expect.hpp"

namespace rasterproc::test {

testing::AssertionResult fails(ErrorKind kind, std::string_view saying,
                               const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() == kind) return contains(error.what(), saying);
    return testing::AssertionFailure()
           << "the error is of kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "no error, where one should say: " << saying;
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in: " << text;
}

}  // namespace rasterproc::test
