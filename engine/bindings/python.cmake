# The wheel's module, which holds the engine itself.

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

if(SKBUILD_SABI_COMPONENT)
  # For Python 3.10's stable ABI, the part of nanobind that depends on the version is a package.
  nanobind_add_module(_native NB_SUPPRESS_WARNINGS BACKEND_MODULE nanobind_backend ${CMAKE_CURRENT_LIST_DIR}/python.cpp)
else()
  nanobind_add_module(_native NB_SUPPRESS_WARNINGS ${CMAKE_CURRENT_LIST_DIR}/python.cpp)
  target_compile_options(nanobind-static PRIVATE -w)
  set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
endif()
target_include_directories(_native PRIVATE ${CMAKE_CURRENT_LIST_DIR}/..)
target_link_libraries(_native PRIVATE rasterproc_engine)
set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _native DESTINATION rasterproc)
