firn_add_objects(audit SOURCES
  auditor.cpp cause.cpp id_index.cpp id_text.cpp line_map.cpp log_reader.cpp progress_bar.cpp
  report.cpp rounding.cpp search.cpp text_index.cpp)
set_target_properties(firn_audit_objects PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
