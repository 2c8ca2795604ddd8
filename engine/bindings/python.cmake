# The wheel's module. It holds the engine itself, and uses the system's GDAL, TBB and OpenCL.

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS ${CMAKE_CURRENT_LIST_DIR}/python.cpp)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
target_include_directories(_native PRIVATE ${CMAKE_CURRENT_LIST_DIR}/..)
target_link_libraries(_native PRIVATE rasterproc_engine)
set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _native DESTINATION rasterproc)
