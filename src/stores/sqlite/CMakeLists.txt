find_package(SQLite3 REQUIRED)
firn_add_store(sqlite SOURCES database.cpp sqlite_store.cpp LINK SQLite::SQLite3)
