firn_add_test(recovery SOURCES invoices_test.cpp recover_test.cpp LINK firn_test_http)

if(FIRN_STORE_ZOOKEEPER AND FIRN_STORE_ETCD AND FIRN_STORE_MYSQL AND FIRN_STORE_POSTGRESQL)
  firn_add_test(runbook LABEL release_only
    SOURCES runbook_test.cpp LINK firn_test_http firn_test_servers)
endif()
