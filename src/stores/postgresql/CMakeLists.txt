option(FIRN_STORE_POSTGRESQL "Build the PostgreSQL store" ${PROJECT_IS_TOP_LEVEL})
if(NOT FIRN_STORE_POSTGRESQL)
  return()
endif()

pkg_check_modules(pq libpq>=14)
firn_store_needs("libpq 14 or later" pq_FOUND)
firn_add_store(postgresql
  SOURCES
    postgresql_connection.cpp postgresql_guards.cpp postgresql_link.cpp postgresql_store.cpp
    table_finder.cpp
  LINK ${pq_LINK_LIBRARIES})
target_include_directories(firn_store_postgresql_objects SYSTEM PRIVATE ${pq_INCLUDE_DIRS})
