firn_add_core_part(capi SOURCES errors.cpp generator.cpp layout.cpp options.cpp sequence.cpp uuid.cpp)
