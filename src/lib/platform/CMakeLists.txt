firn_add_core_part(platform SOURCES
  clock.cpp fork.cpp no_throw.cpp private_files.cpp random.cpp system.cpp system_clock.cpp)
