firn_add_test(command SOURCES crash_test.cpp decode_test.cpp log_test.cpp
  next_test.cpp privacy_test.cpp second_store_test.cpp slips_test.cpp store_test.cpp usage_test.cpp)
