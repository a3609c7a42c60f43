firn_add_core_part(registry SOURCES lasting_nodes.cpp pool.cpp records.cpp registry.cpp)
