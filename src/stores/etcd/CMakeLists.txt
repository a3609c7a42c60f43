option(FIRN_STORE_ETCD "Build the etcd store" ${PROJECT_IS_TOP_LEVEL})
if(NOT FIRN_STORE_ETCD)
  return()
endif()

pkg_check_modules(etcd_client libcurl>=7.80 libcrypto)
firn_store_needs("libcurl 7.80 or later" etcd_client_FOUND)
find_package(nlohmann_json REQUIRED)
firn_add_store(etcd
  SOURCES etcd_store.cpp gateway.cpp messages.cpp quota_watch.cpp
  LINK ${etcd_client_LINK_LIBRARIES})
target_include_directories(firn_store_etcd_objects SYSTEM PRIVATE ${etcd_client_INCLUDE_DIRS})
target_link_libraries(firn_store_etcd_objects PRIVATE nlohmann_json::nlohmann_json)
