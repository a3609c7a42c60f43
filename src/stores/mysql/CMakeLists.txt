option(FIRN_STORE_MYSQL "Build the MySQL and MariaDB store" ${PROJECT_IS_TOP_LEVEL})
if(NOT FIRN_STORE_MYSQL)
  return()
endif()

pkg_check_modules(mariadb libmariadb libcrypto)
firn_store_needs("MariaDB's client library" mariadb_FOUND)
firn_add_store(mysql
  SOURCES
    mysql_connection.cpp mysql_errors.cpp mysql_link.cpp mysql_server.cpp mysql_store.cpp
    mysql_tls.cpp
    tables/counter_table.cpp tables/database_group.cpp tables/flickr_table.cpp tables/leaf_table.cpp
    tables/mysql_tables.cpp tables/tddl_table.cpp
  LINK ${mariadb_LINK_LIBRARIES})
target_include_directories(firn_store_mysql_objects SYSTEM PRIVATE ${mariadb_INCLUDE_DIRS})
