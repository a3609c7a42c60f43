firn_add_core_part(admin SOURCES assign.cpp floors.cpp namespace.cpp pool_info.cpp recovery.cpp)
