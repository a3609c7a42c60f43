pkg_check_modules(tomlplusplus REQUIRED tomlplusplus)
find_library(FIRN_CCTZ_LIBRARY cctz REQUIRED)

firn_add_subdirectories()
