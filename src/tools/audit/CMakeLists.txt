firn_add_objects(audit SOURCES
  auditor.cpp cause.cpp id_index.cpp id_text.cpp line_map.cpp progress_bar.cpp report.cpp
  rounding.cpp search.cpp
  input/column_choice.cpp input/column_reader.cpp input/input_file.cpp input/json_reader.cpp
  input/json_scanner.cpp input/rows.cpp input/table_reader.cpp input/table_shape.cpp
  input/text_window.cpp)
set_target_properties(firn_audit_objects PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
