# On where the command needs libcurl anyway, so that a build that was set up without it still works.
option(FIRN_STORE_KUBERNETES "Build the Kubernetes store" ${FIRN_COMMAND})
if(NOT FIRN_STORE_KUBERNETES)
  return()
endif()

pkg_check_modules(kubernetes_client libcurl>=7.80 libcrypto)
firn_store_needs("libcurl 7.80 or later" kubernetes_client_FOUND)
find_package(nlohmann_json REQUIRED)
firn_add_store(kubernetes
  SOURCES api_server.cpp cluster_config.cpp kubernetes_store.cpp leases.cpp roster.cpp
  LINK ${kubernetes_client_LINK_LIBRARIES})
target_include_directories(firn_store_kubernetes_objects SYSTEM PRIVATE ${kubernetes_client_INCLUDE_DIRS})
target_link_libraries(firn_store_kubernetes_objects PRIVATE nlohmann_json::nlohmann_json)
