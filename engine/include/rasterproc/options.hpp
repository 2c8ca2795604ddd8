// The options of a job as data, for a front end: a command line, a binding or a dialog.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "rasterproc/export.h"
#include "rasterproc/job.hpp"

namespace rasterproc {

struct Option {
  /// The heading under which help lists the option.
  enum class Group { step, input, grid, output, resources, information };
  /// How many values an option takes. On a command line, `one_per_input` is a list with commas.
  enum class Takes { nothing, one, many, one_per_input };
  template <typename Scope>
  using Setter = void (*)(Scope&, std::string_view);

  Group group;
  std::string_view name;  ///< As on the command line without the dashes, in C, and for set_option.
  Takes takes;
  std::string_view value;  ///< What stands for the value in help, such as "KEY=VALUE".
  std::string_view help;
  std::string_view python{};  ///< Its keyword in Python.
  std::string_view cpp{};     ///< The member that it sets in C++.
  /// The setter, whose type says what the option applies to. One that begins a step, ends a chain
  /// or chooses the device has none, since it is an argument of a constructor.
  std::variant<std::monostate, Setter<Input>, Setter<Step>, Setter<Output>, Setter<Job>> set{};
};

RASTERPROC_API std::span<const Option> options();

/// How errors and warnings name an option: Output::overwrite, the option "overwrite",
/// `overwrite=True` or --overwrite.
enum class Spelling { cpp, c, python, command_line };

/// While a ScopedSpelling lives, messages from calls made on its thread use its spelling.
class RASTERPROC_API ScopedSpelling {
 public:
  explicit ScopedSpelling(Spelling spelling);
  ScopedSpelling(const ScopedSpelling&) = delete;
  ScopedSpelling& operator=(const ScopedSpelling&) = delete;
  ~ScopedSpelling();

 private:
  Spelling before_;
};

}  // namespace rasterproc
