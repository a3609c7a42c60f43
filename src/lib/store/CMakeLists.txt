firn_add_core_part(store SOURCES
  foreign_workers.cpp record_fields.cpp store_url.cpp)
