firn_add_core_part(options
  SOURCES config_file.cpp environment.cpp namespaces.cpp settings.cpp slips.cpp toml_document.cpp)
target_include_directories(firn_options_objects SYSTEM PRIVATE ${tomlplusplus_INCLUDE_DIRS})
