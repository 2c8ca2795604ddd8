# Writes OUTPUT, a C++ file that defines FUNCTION (see embedded.hpp) to return the FILES.
#
#   cmake -DFUNCTION=name -DFILES="a.cl;b.cl" -DOUTPUT=out.cpp -P embed.cmake

set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path STEM name)
  file(READ "${path}" text)
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"kernel/source/embedded.hpp\"

std::span<const rasterproc::EmbeddedFile> rasterproc::${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
