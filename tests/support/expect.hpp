#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "rasterproc/error.hpp"

namespace rasterproc::test {

/// Succeeds if `action` throws an Error of that kind whose message holds `saying`.
testing::AssertionResult fails(ErrorKind kind, std::string_view saying,
                               const std::function<void()>& action);

testing::AssertionResult contains(std::string_view text, std::string_view part);

}  // namespace rasterproc::test

// NOLINTNEXTLINE(bugprone-macro-parentheses): the last argument is a statement
#define EXPECT_FAILS(kind, saying, ...) \
  EXPECT_TRUE(rasterproc::test::fails(rasterproc::ErrorKind::kind, saying, [&] { __VA_ARGS__; }))
