firn_add_core_part(id SOURCES crockford.cpp id.cpp layout.cpp layout_text.cpp worker_set.cpp)
