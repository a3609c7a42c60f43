firn_add_core_part(registry SOURCES
  namespace_watch.cpp persistent_nodes.cpp pool.cpp records.cpp registry.cpp)
