find_package(nlohmann_json REQUIRED)

firn_add_core_part(json SOURCES describe.cpp)
target_link_libraries(firn_json_objects PRIVATE nlohmann_json::nlohmann_json)
