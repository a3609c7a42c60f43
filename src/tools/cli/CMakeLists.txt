find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(firn_command ${sources})
firn_target_defaults(firn_command)
set_target_properties(firn_command PROPERTIES OUTPUT_NAME firn)
target_link_libraries(firn_command PRIVATE
  firn_audit_objects firn_doctor_objects firn_server_objects firn_sim_objects
  firn::firn fmt::fmt CLI11::CLI11 spdlog::spdlog)

# See deferred/deferred.hpp. These define the libraries' own functions, so they stay out of the unity.
pkg_check_modules(deferred_curl REQUIRED libcurl)
set(deferred deferred/curl.cpp)
if(FIRN_STORE_POSTGRESQL)
  pkg_check_modules(deferred_pq REQUIRED libpq)
  list(APPEND deferred deferred/pq.cpp)
endif()
target_sources(firn_command PRIVATE ${deferred})
set_source_files_properties(${deferred} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(firn_command SYSTEM PRIVATE
  ${deferred_curl_INCLUDE_DIRS} ${deferred_pq_INCLUDE_DIRS})
target_link_options(firn_command PRIVATE LINKER:--as-needed)
