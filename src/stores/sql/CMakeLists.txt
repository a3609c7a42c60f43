# Each connection is compiled into its store's library, with the client that it needs.
firn_add_core_part(sql SOURCES sql_config.cpp sql_store.cpp sql_tls.cpp url_parameters.cpp)
