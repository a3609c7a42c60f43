firn_add_core_part(driver
  SOURCES blocking_store.cpp connection.cpp driver.cpp machine.cpp reporter.cpp timers.cpp)
