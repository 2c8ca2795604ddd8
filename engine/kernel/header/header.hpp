#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/expression/expression.hpp"
#include "kernel/source/source_text.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// An expression of the parameters, and the "file:line" that it stands on.
struct Formula {
  Expression expression;
  std::string place;
};

/// What the `//!` lines of a kernel file say. docs/reference/kernel-format.md has the syntax.
struct Header {
  /// A number that the host computes from the parameters, and gives to the kernel.
  struct Let {
    std::string name;
    bool is_integer;
    Formula value;
  };
  struct Requirement {
    Formula test;
    std::string message;
  };
  struct Table {
    std::string name;
    std::string type;
    Formula entries;
  };
  struct Pass {
    std::string name;
    std::optional<Formula> layers;
    std::vector<Formula> halo;  ///< Two formulas: for x and for y.
    std::optional<Formula> condition;
  };

  static constexpr int most_layers = 8;  ///< Every device can write this many images at once.

  KernelInfo info;
  std::vector<Formula> halo;  ///< Two formulas: for x and for y.
  std::optional<Formula> private_bytes;
  std::optional<Formula> resamples_by_nearest;
  bool is_isotropic = false;  ///< Whether the results are the same wherever north lies.
  std::vector<Let> lets;
  std::vector<Requirement> requirements;
  std::vector<Table> tables;
  std::vector<Pass> passes;
};

/// Parses the header of the first of `files`, and of each included file that has a version line.
/// Nothing if the first has no header. Mistakes are kernel errors that begin with "name:line".
std::optional<Header> parse_header(std::span<const SourceText::File> files);

}  // namespace rasterproc
