firn_add_test(capi SOURCES binding_test.cpp capi_test.cpp)
