# firn as other projects meet it: installed, packaged, embedded and called from other languages.
if(FIRN_SANITIZE OR NOT TARGET firn_installed_files)
  return()
endif()

# The interpreter that Debian's python3-pytest is for.
find_program(FIRN_PYTHON python3 HINTS /usr/bin REQUIRED)

function(firn_add_pytest name path)
  add_test(NAME ${name} COMMAND ${FIRN_PYTHON} -B -m pytest -q -p no:cacheprovider ${path})
  set(environment
    BUILD_DIR=${firn_BINARY_DIR}
    PYTHONPATH=${firn_BINARY_DIR}/python:${firn_SOURCE_DIR}/tests/adoption
    PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties(${name} PROPERTIES LABELS release_only ENVIRONMENT "${environment}")
endfunction()

firn_add_pytest(python ${firn_SOURCE_DIR}/python/tests)
set_target_properties(firn_bundle PROPERTIES EXCLUDE_FROM_ALL OFF)
foreach(topic abi layers modules completion embedding install package)
  firn_add_pytest(adoption.${topic} ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
endforeach()
