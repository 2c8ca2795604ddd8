#pragma once

#include "core/schedule.hpp"
#include "kernel/call.hpp"

namespace rasterproc {

/// What a program is generated for.
struct Target {
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  /// Replace library calls that would keep a CPU's compiler from vectorising.
  bool inline_maths = false;
  bool item_per_row = false;  ///< See Program.
  bool checks_reach = false;
  /// The padded tile's size, once it is planned. Few programs depend on it.
  Size frame{1, 1};
};

/// How many planes the call's program writes: the chosen outputs first, in their order, and then
/// those that a plain kernel writes although nobody wants them.
std::size_t planes_written(const Call& call);

/// A compiler's log without the preludes' own names, and with advice on the usual mistakes.
std::string in_users_terms(std::string log, Precision precision);

/// Only names that the header parser accepted and numbers reach the text.
Program generate(const Call& call, const Target& target);

}  // namespace rasterproc
