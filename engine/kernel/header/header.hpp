#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/statistic.hpp"
#include "kernel/expression/expression.hpp"
#include "kernel/source/source_text.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// An expression of the parameters, and the "file:line" that it stands on.
struct Formula {
  Expression expression;
  std::string place;

  /// The formula's one name, if it is no more than that.
  [[nodiscard]] std::optional<std::string> word() const {
    const std::vector<Expression::Term>& terms = expression.terms();
    return terms.size() == 1 && !terms[0].name.empty() ? std::optional(terms[0].name)
                                                       : std::nullopt;
  }
};

/// What the `//!` lines of a kernel file say. docs/reference/kernel-format.md has the syntax.
struct Header {
  /// A number that the host computes from the parameters, and gives to the kernel.
  struct Let {
    std::string name;
    bool is_integer;
    Formula value;
  };
  struct Remark {
    Formula test;
    std::string message;
  };
  struct Table {
    std::string name;
    std::string type;
    Formula entries;
  };
  /// How a pass that computes a block of cells at a time is run.
  struct Block {
    Formula side;
    std::optional<Formula> scratch_words{};
    std::optional<Formula> shared_words{};
  };
  struct Pass {
    std::string name;
    std::optional<Block> block;
    std::optional<Formula> layers;
    std::vector<Formula> halo;  ///< Two formulas: for x and for y.
    std::optional<Formula> condition;
  };

  /// The coarser levels at which an input is read.
  struct Levels {
    std::string input;
    Formula count;
    std::vector<Formula> halo;  ///< For x and y, in a level's own cells. They may use `level`.
  };

  /// Another kernel, whose outputs this one reads like inputs.
  struct Use {
    /// The value of one of that kernel's parameters.
    struct Assignment {
      std::string parameter;
      Formula value;
    };

    std::string place;
    std::vector<std::string> outputs{};  ///< This kernel's names for them, in order; "_" skips one.
    std::string kernel{};                ///< A built-in's name, or a file's.
    bool is_file = false;
    std::vector<std::string> inputs{};  ///< Inputs of this kernel, or outputs of an earlier use.
    std::vector<Assignment> assignments{};
    std::optional<Formula> condition{};
  };

  /// Another name for an input, or for the output of a use.
  struct Alias {
    std::string name;
    std::string plane;
    std::optional<Formula> condition;
  };

  /// The type and unit that an output has instead, if a condition holds.
  struct OtherOutput {
    std::size_t index;
    KernelOutput output;
    Formula condition;
  };

  /// A statistic of all of an input's cells, which the kernel is given as a `real`.
  struct Measure {
    std::string name;
    Statistic statistic;
    std::string input;
    std::optional<Formula> percent{};
  };

  /// A parameter's default when another is given.
  struct OtherDefault {
    std::string parameter;
    std::string value;
    std::string with;
  };

  static constexpr int most_layers = 8;  ///< Every device can write this many images at once.

  KernelInfo info;
  std::vector<Formula> halo;  ///< Two formulas: for x and for y.
  std::optional<Formula> private_bytes;
  std::optional<Formula> resamples_by_nearest;
  std::optional<Formula> takes_mode;  ///< The same, for the commonest value: integers are classes.
  bool keeps_map_north = false;  ///< Whether it does so where the true ground is only the default.
  bool is_isotropic = false;     ///< Whether the results are the same wherever north lies.
  bool takes_any_grid = false;   ///< Whether a length may be other numbers of cells along x and y.
  std::optional<Formula> knows_place_if;
  std::optional<Formula> measures_ground_if;  ///< For an operation that takes lengths or areas.
  std::set<std::string> facts;                ///< Those of fact_names that its formulas use.
  std::vector<Levels> levels;
  std::set<std::string> peaks;  ///< The inputs that also have levels of their highest cells.
  std::map<std::size_t, std::string> times_of;  ///< By stack, the table of its layers' times.
  /// By parameter, those that may not be given with it.
  std::multimap<std::string, std::string> exclusions;
  std::vector<OtherDefault> other_defaults;
  std::vector<Let> lets;
  std::vector<Measure> measures;
  std::vector<Remark> requirements;  ///< Each is an error unless its test holds.
  std::vector<Remark> warnings;      ///< These and the notes apply if theirs does.
  std::vector<Remark> notes;
  std::vector<Table> tables;
  std::vector<Pass> passes;
  std::vector<Use> uses;
  std::vector<Alias> aliases;
  std::vector<OtherOutput> other_outputs;
  std::set<std::size_t> labels;  ///< The outputs that are codes or labels, where others are not.
  /// The planes that an operation takes, by name. With some arguments a plane may not exist.
  std::vector<std::string> operands;
  /// The same for a kernel that traces features in the results of operations.
  std::vector<std::string> traced;
  std::map<std::size_t, Formula> missing_ok_if;   ///< By input.
  std::map<std::size_t, Formula> has_unit_if;     ///< By output.
  std::map<std::size_t, std::string> classes_of;  ///< By output, its `classes` parameter.
  /// By interval, the input whose lowest and highest value it is unless it is given.
  std::map<std::string, std::size_t> measured_on;
  std::map<std::string, std::string> spans;  ///< By ramp, the interval that its percentages span.
};

/// The numbers that tell a formula of the job.
inline constexpr std::array fact_names{"raster_width",   "raster_height",   "cells_differ",
                                       "gives_features", "middle_latitude", "middle_longitude"};

/// With `any_grid`, a distance `d` also declares `d_x`, `d_y`, `d_metres` and `d_varies`.
inline constexpr std::array distance_suffixes{"_x", "_y", "_metres", "_varies"};

/// The name of the number of layers of the stack `input`.
inline std::string layers_name(const KernelInput& input) { return input.name + "_layers"; }

/// Parses the header of the first of `files`, and of each included file that has a version line.
/// Nothing if the first has no header. Mistakes are kernel errors that begin with "name:line".
std::optional<Header> parse_header(std::span<const SourceText::File> files);

}  // namespace rasterproc
