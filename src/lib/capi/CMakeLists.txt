find_package(nlohmann_json REQUIRED)

firn_add_core_part(capi SOURCES
  documents.cpp error_values.cpp errors.cpp events.cpp generator.cpp layout.cpp options.cpp
  sequence.cpp texts.cpp uuid.cpp)
target_link_libraries(firn_capi_objects PRIVATE nlohmann_json::nlohmann_json)
