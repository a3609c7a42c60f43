# How firn's targets are declared. Each source file is compiled once, into an object library, and
# libraries.cmake assembles those into what programs link.

function(firn_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD_BATCH_SIZE 16)
  target_include_directories(${target} PRIVATE ${firn_SOURCE_DIR}/include ${firn_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers
    # g++ 12 reports overlaps in std::string that cannot happen.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${FIRN_WERROR}>:-Werror>)
  if(FIRN_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${FIRN_SANITIZE} -fno-sanitize-recover=all
      $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=${FIRN_SANITIZE})
  endif()
endfunction()

# firn_add_objects(NAME SOURCES … [LINK …]) makes the object library firn_NAME_objects.
# LINK names what a program needs at link time; header-only packages do not belong there.
function(firn_add_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(firn_${name}_objects OBJECT ${arg_SOURCES})
  firn_target_defaults(firn_${name}_objects)
  target_link_libraries(firn_${name}_objects PRIVATE fmt::fmt ${arg_LINK})
  set_target_properties(firn_${name}_objects PROPERTIES FIRN_LINK "${arg_LINK}")
endfunction()

# A part of firn::core. Arguments as for firn_add_objects.
function(firn_add_core_part name)
  firn_add_objects(${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY FIRN_CORE_PARTS ${name})
endfunction()

# The store firn::store_NAME, which firn::firn includes too. Arguments as for firn_add_objects.
function(firn_add_store name)
  firn_add_objects(store_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY FIRN_STORES ${name})
endfunction()

# Adds each directory below this one that has a CMakeLists.txt.
function(firn_add_subdirectories)
  file(GLOB lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
  list(TRANSFORM lists REPLACE "/CMakeLists.txt" "")
  foreach(directory IN LISTS lists)
    add_subdirectory(${directory})
  endforeach()
endfunction()
