# Writes OUTPUT, a C++ file that defines FUNCTION (see embedded.hpp) to return the FILES.
#
#   cmake -DFUNCTION=name -DFILES="a.cl;b.cl" -DOUTPUT=out.cpp -P embed.cmake
#
# They come in the order of their names. Of a C++ file, only the comments at its top are taken.

list(TRANSFORM FILES REPLACE "^.*/([^/]*)$" "\\1 \\0")
list(SORT FILES)
list(TRANSFORM FILES REPLACE "^[^ ]* (.*)$" "\\1")

set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path STEM name)
  file(READ "${path}" text)
  if(path MATCHES "\\.cpp$")
    string(FIND "${text}" "#include" end)
    string(SUBSTRING "${text}" 0 ${end} text)
  endif()
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"kernel/source/embedded.hpp\"

std::span<const rasterproc::EmbeddedFile> rasterproc::${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
