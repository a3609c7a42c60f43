cmake_minimum_required(VERSION 3.25)
project(firn VERSION 0.3.0 DESCRIPTION "Unique ids that never repeat" LANGUAGES CXX)

option(FIRN_COMMAND "Build the firn command and its HTTP server" ${PROJECT_IS_TOP_LEVEL})
option(FIRN_TESTS "Build the tests" OFF)
option(FIRN_BENCHMARKS "Build the benchmarks" OFF)
option(FIRN_PYTHON_EXTENSION "Build the Python package's extension" OFF)
option(FIRN_JAVA "Build the native half of the Java library" OFF)
option(FIRN_SKIP_MISSING_STORES "Leave out a network store whose client library is missing" OFF)
option(FIRN_WERROR "Treat warnings as errors" OFF)
set(FIRN_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

# Each store has an option too, FIRN_STORE_NAME, in its folder under src/stores.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

# A store finds its client in its own directory, and the libraries are assembled above it.
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

include(GNUInstallDirs)
include(cmake/targets.cmake)
add_subdirectory(src)
include(cmake/install.cmake)

if(FIRN_PYTHON_EXTENSION OR (FIRN_TESTS AND FIRN_COMMAND AND NOT FIRN_SANITIZE))
  add_subdirectory(python)
endif()
if(FIRN_JAVA OR (FIRN_TESTS AND FIRN_COMMAND AND NOT FIRN_SANITIZE))
  add_subdirectory(clients/java/jni)
endif()
if(FIRN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FIRN_BENCHMARKS)
  add_subdirectory(bench)
endif()
