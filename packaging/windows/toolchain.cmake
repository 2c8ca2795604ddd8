# Cross-compiles for Windows with what `./dev windows` puts in build/windows.

cmake_path(SET windows NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/windows)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(tools ${windows}/compiler/bin/x86_64-w64-mingw32)
set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
set(CMAKE_RC_COMPILER ${tools}-windres)

set(CMAKE_FIND_ROOT_PATH ${windows}/prefix ${windows}/conda/Library)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
