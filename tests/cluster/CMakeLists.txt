# Real processes under real faults. scripts/chaos runs the same scenarios for longer.
firn_add_test(cluster LABEL release_only
  SOURCES
    caller.cpp clocks_test.cpp nginx_test.cpp node.cpp processes_test.cpp refills_test.cpp
    script_test.cpp store_faults_test.cpp webhook_inbox.cpp
    fleet/checker.cpp fleet/checker_test.cpp fleet/fleet.cpp fleet/member.cpp
    fleet/operators_test.cpp
  LINK firn_test_http firn_test_servers)

if(TARGET cluster_test)
  add_executable(chaos_taker fleet/taker.cpp)
  firn_test_defaults(chaos_taker)
  # It looks at every id of a long run.
  target_compile_options(chaos_taker PRIVATE -O1)
  target_link_libraries(chaos_taker PRIVATE firn_test_http)
  add_dependencies(cluster_test chaos_taker)
endif()
