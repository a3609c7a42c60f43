include(${firn_SOURCE_DIR}/cmake/embed.cmake)

firn_add_objects(sql_functions
  SOURCES check.cpp database.cpp installer.cpp move/mover.cpp move/plan.cpp scripts.cpp)
foreach(script copies install next_id uninstall
               move/inventory move/lock move/refusals move/scope move/steps move/summary)
  cmake_path(GET script FILENAME name)
  firn_embed(firn_sql_functions_objects ${name}_sql ${script}.sql)
endforeach()
