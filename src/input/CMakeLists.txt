find_path(FIRN_RAPIDJSON_INCLUDE rapidjson/reader.h REQUIRED)

firn_add_objects(input
  SOURCES
    column_choice.cpp column_reader.cpp converting.cpp decoding.cpp dump_reader.cpp id_reader.cpp
    id_text.cpp input_file.cpp json_reader.cpp rows.cpp table_reader.cpp table_shape.cpp
    time_format.cpp time_pattern.cpp
  LINK ${FIRN_CCTZ_LIBRARY})
target_include_directories(firn_input_objects SYSTEM PRIVATE ${FIRN_RAPIDJSON_INCLUDE})
