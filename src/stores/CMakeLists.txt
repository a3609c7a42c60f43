add_subdirectory(net)
add_subdirectory(sql)

foreach(store sqlite zookeeper etcd mysql postgresql)
  string(TOUPPER ${store} upper)
  if(FIRN_STORE_${upper})
    add_subdirectory(${store})
  endif()
endforeach()
