find_package(CURL REQUIRED)

# A real server and real clients, for any test or benchmark.
add_library(firn_test_http STATIC http_client.cpp raw_connection.cpp serve_process.cpp)
firn_test_defaults(firn_test_http)
target_link_libraries(firn_test_http PUBLIC firn_test_support PRIVATE CURL::libcurl)
add_dependencies(firn_test_http firn_command)

firn_add_test(server
  SOURCES
    closed_test.cpp connection_test.cpp contract_test.cpp formats_test.cpp id_routes_test.cpp
    lifecycle_test.cpp namespaces_test.cpp parts_test.cpp sequence_routes_test.cpp shares_test.cpp
  LINK firn_input_objects firn_server_objects firn_test_http)
firn_add_test(server_stores
  SOURCES network_stores_test.cpp LINK firn_test_http firn_test_servers LABEL release_only)
firn_add_test(server_load SOURCES load_test.cpp LINK firn_test_http LABEL threaded)
firn_add_test(server_descriptors
  SOURCES descriptors_test.cpp LINK firn_test_http LABEL release_only)
