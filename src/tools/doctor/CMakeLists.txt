find_package(nlohmann_json REQUIRED)

firn_add_objects(doctor SOURCES finding.cpp host_checks.cpp server_checks.cpp verdicts.cpp)
target_link_libraries(firn_doctor_objects PRIVATE nlohmann_json::nlohmann_json)
