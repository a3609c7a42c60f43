firn_add_core_part(pulse SOURCES host_note.cpp pulse.cpp pulse_watch.cpp verdict.cpp)
