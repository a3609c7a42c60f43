# A folder with a descriptor.hpp is a store. The others hold what stores share.
firn_add_subdirectories()
