include(${firn_SOURCE_DIR}/cmake/embed.cmake)

firn_add_objects(sql_functions SOURCES check.cpp database.cpp installer.cpp scripts.cpp)
firn_embed(firn_sql_functions_objects install_sql install.sql)
firn_embed(firn_sql_functions_objects uninstall_sql uninstall.sql)
