# What `cmake --install` puts in place. docs/installing.md lists it.

option(FIRN_INSTALL "Add firn's files to `cmake --install`" ${PROJECT_IS_TOP_LEVEL})
if(NOT FIRN_INSTALL)
  # A project that embeds firn builds the libraries that it links, and no others.
  get_property(stores GLOBAL PROPERTY FIRN_STORES)
  list(TRANSFORM stores PREPEND firn_store_)
  set_target_properties(firn firn_shared firn_core ${stores} PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/firn)

# The names, as -l takes them, of the libraries that `target` needs. The installed package looks
# for these, so it holds no path of the machine that built it.
function(firn_needed_libraries target out)
  get_target_property(links ${target} FIRN_LINK)
  set(names)
  foreach(link IN LISTS links)
    if(TARGET ${link})
      get_target_property(link ${link} LOCATION)
    endif()
    cmake_path(GET link FILENAME file)
    string(REGEX REPLACE "^lib(.+)\\.(so|a)(\\.[0-9.]+)?$" "\\1" name ${file})
    list(APPEND names ${name})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(${out} ${names} PARENT_SCOPE)
endfunction()

# Installs `target` as firn::COMPONENT, in a file that the package loads only when asked to.
function(firn_install_component component target)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${component})
  install(TARGETS ${target} EXPORT firn-${component}-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT firn-${component}-targets NAMESPACE firn:: DESTINATION ${package_dir})
endfunction()

firn_install_component(firn firn_shared)
get_property(modules GLOBAL PROPERTY FIRN_MODULES)
if(modules)
  set_target_properties(${modules} PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(TARGETS ${modules} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/firn)
endif()

get_property(stores GLOBAL PROPERTY FIRN_STORES)
list(TRANSFORM stores PREPEND store_)
set(static_components static core ${stores})
set(component_needs)
foreach(component IN LISTS static_components)
  string(REPLACE firn_static firn target firn_${component})
  firn_install_component(${component} ${target})
  firn_needed_libraries(${target} names)
  string(APPEND component_needs "set(_firn_${component}_needs ${names})\n")
endforeach()

configure_file(cmake/firn-config.cmake.in firn-config.cmake @ONLY)
write_basic_package_version_file(firn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/firn-config.cmake ${PROJECT_BINARY_DIR}/firn-config-version.cmake
        DESTINATION ${package_dir})
install(DIRECTORY include/firn TYPE INCLUDE)

# firn.pc finds the rest from where it lies, so `--prefix` and DESTDIR need no new configuration.
firn_needed_libraries(firn private_libraries)
list(JOIN private_libraries " -l" private_libraries)
file(RELATIVE_PATH pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/firn.pc.in firn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/firn.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE TYPE DOC)

if(NOT TARGET firn_command)
  return()
endif()
install(TARGETS firn_command)

# The command writes its own manual page and completions.
if(NOT CMAKE_CROSSCOMPILING AND NOT FIRN_SANITIZE)
  set(share ${PROJECT_BINARY_DIR}/share)
  file(MAKE_DIRECTORY ${share})
  add_custom_command(OUTPUT ${share}/firn.1 ${share}/firn ${share}/_firn
    COMMAND firn_command manual > ${share}/firn.1
    COMMAND firn_command completion bash > ${share}/firn
    COMMAND firn_command completion zsh > ${share}/_firn
    DEPENDS firn_command
    COMMENT "Writing the manual page and completions")
  add_custom_target(firn_manual ALL DEPENDS ${share}/firn.1)
  install(FILES ${share}/firn.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${share}/firn DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${share}/_firn DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

add_custom_target(firn_installed_files)
list(TRANSFORM stores PREPEND firn_)
add_dependencies(firn_installed_files firn firn_shared firn_core ${stores} firn_command)
if(TARGET firn_manual)
  add_dependencies(firn_installed_files firn_manual)
endif()
