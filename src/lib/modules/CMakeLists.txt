firn_add_core_part(modules SOURCES module.cpp)
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/firn)
target_compile_definitions(firn_modules_objects PRIVATE FIRN_MODULES_FROM_PROGRAM="${from_program}")
