firn_add_core_part(options SOURCES settings.cpp environment.cpp config_file.cpp)
target_include_directories(firn_options_objects SYSTEM PRIVATE ${tomlplusplus_INCLUDE_DIRS})
