# The library, its headers, the program, GDAL's driver, the kernels as examples, and three ways to find them.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rasterproc)

# Everything finds the rest by relative paths, so an installation can be moved.
if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_property(TARGET rasterproc_program APPEND PROPERTY INSTALL_RPATH "${origin}/${bin_to_lib}")
set_target_properties(rasterproc rasterproc_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS rasterproc EXPORT rasterproc)
install(TARGETS rasterproc_program)
if(RASTERPROC_GDAL_DRIVER)
  # Debian's GDAL looks for plugins in its architecture's folder, whatever our own library's folder is.
  set(plugin_dir ${CMAKE_INSTALL_LIBDIR}/gdalplugins)
  if(CMAKE_LIBRARY_ARCHITECTURE AND GDAL_DIR MATCHES "/lib/${CMAKE_LIBRARY_ARCHITECTURE}/")
    set(plugin_dir lib/${CMAKE_LIBRARY_ARCHITECTURE}/gdalplugins)
  endif()
  file(RELATIVE_PATH plugin_to_lib ${CMAKE_INSTALL_PREFIX}/${plugin_dir} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(gdal_rasterproc PROPERTIES
    INSTALL_RPATH "${origin}/${plugin_to_lib}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS gdal_rasterproc DESTINATION ${plugin_dir})
endif()
install(DIRECTORY engine/include/ TYPE INCLUDE)
install(DIRECTORY kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/rasterproc)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

install(EXPORT rasterproc NAMESPACE rasterproc:: FILE rasterprocConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(rasterprocConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rasterprocConfigVersion.cmake DESTINATION ${package_dir})

configure_file(cmake/rasterproc.pc.in rasterproc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rasterproc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The rasterproc project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
  include(CPack)
endif()
