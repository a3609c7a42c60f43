add_subdirectory(lib)
add_subdirectory(stores)
include(${firn_SOURCE_DIR}/cmake/libraries.cmake)

if(FIRN_COMMAND)
  add_subdirectory(server/fetch)
  add_subdirectory(server)
  add_subdirectory(tools)
endif()
