firn_add_test(recovery SOURCES invoices_test.cpp recover_test.cpp restoring_test.cpp
  LINK firn_test_http)
