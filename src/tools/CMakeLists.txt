firn_add_subdirectories()
