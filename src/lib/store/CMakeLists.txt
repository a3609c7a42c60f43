firn_add_core_part(store SOURCES record_fields.cpp store_identity.cpp store_url.cpp)
