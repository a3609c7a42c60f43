firn_add_test(public_id SOURCES convert_test.cpp public_id_test.cpp)
if(NOT TARGET public_id_test)
  return()
endif()
add_dependencies(public_id_test firn_command)

if(NOT FIRN_SANITIZE)
  add_test(NAME public_id.peers COMMAND ${firn_SOURCE_DIR}/tests/pages/run
           $<TARGET_FILE:firn_command> ${CMAKE_CURRENT_SOURCE_DIR}/peers.test.mjs)
  set_tests_properties(public_id.peers PROPERTIES LABELS release_only)
endif()
