# The extension firn._native. Under pip this is the top of the build, and the whole library is linked
# in: built from the checkout or, with -DFIRN_BUNDLE=…/libfirn.so, taken ready made. As a part of
# firn's own build it uses libfirn.so.
cmake_minimum_required(VERSION 3.25)
project(firn_python LANGUAGES C CXX)

if(NOT PROJECT_IS_TOP_LEVEL)
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(checkout ${CMAKE_CURRENT_SOURCE_DIR}/..)

add_library(firn_python MODULE
  extension/generator.c extension/module.c extension/sequence.c extension/values.c)
set_target_properties(firn_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native.abi3 C_STANDARD 11 C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
target_include_directories(firn_python PRIVATE ${checkout}/include)
target_compile_options(firn_python PRIVATE -Wall -Wextra $<$<BOOL:${FIRN_WERROR}>:-Werror>)
target_link_libraries(firn_python PRIVATE Python::Module)

if(NOT PROJECT_IS_TOP_LEVEL)
  target_link_libraries(firn_python PRIVATE firn::shared)
  # With links to the sources beside the extension, this directory can go on PYTHONPATH.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/firn)
  set_target_properties(firn_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS firn/*.py)
  foreach(module IN LISTS modules ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/firn/_remote)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
  # For the Debian package.
  install(TARGETS firn_python DESTINATION lib/python3/dist-packages/firn
          COMPONENT python EXCLUDE_FROM_ALL)
  return()
endif()

if(FIRN_BUNDLE)
  target_link_libraries(firn_python PRIVATE ${FIRN_BUNDLE})
  install(FILES ${FIRN_CREDITS}/LICENSES.txt DESTINATION firn)
  install(DIRECTORY ${FIRN_CREDITS}/licenses DESTINATION firn)
else()
  file(GLOB stores RELATIVE ${checkout}/src/stores ${checkout}/src/stores/*/descriptor.hpp)
  foreach(store IN LISTS stores)
    cmake_path(GET store PARENT_PATH store)
    string(TOUPPER ${store} store)
    option(FIRN_STORE_${store} "Build this store" ON)
  endforeach()
  set(CMAKE_UNITY_BUILD ON)
  add_subdirectory(${checkout} firn)
  target_link_libraries(firn_python PRIVATE firn::firn)
  target_link_options(firn_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS firn_python DESTINATION firn)
