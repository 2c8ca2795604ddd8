#pragma once

// Files that the build compiles in: see embed.cmake.

#include <span>
#include <string_view>

namespace rasterproc {

struct EmbeddedFile {
  std::string_view name;  ///< Without its extension.
  std::string_view text;
};

/// kernels/*.cl, and the headers of engine/whole/operations/.
std::span<const EmbeddedFile> built_in_kernels();
std::span<const EmbeddedFile> built_in_headers();  ///< kernels/*.h
std::span<const EmbeddedFile> prelude_files();     ///< engine/kernel/codegen/prelude/
std::span<const EmbeddedFile> engine_sources();    ///< The OpenCL that runs in a Queue.

std::span<const EmbeddedFile> known_answer_files();  ///< engine/api/known_answers.txt
std::span<const EmbeddedFile> frozen_files();        ///< engine/resume/frozen_built_ins.txt

}  // namespace rasterproc
