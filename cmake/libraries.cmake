# Assembles the libraries that programs link:
#   firn::core        everything but the stores; Options::store_factory names the store
#   firn::store_NAME  one store
#   firn::firn        core and every built store, opened by URL
#   firn::shared      the same as libfirn.so, which is what firn::firn means once installed

get_property(core_parts GLOBAL PROPERTY FIRN_CORE_PARTS)
get_property(stores GLOBAL PROPERTY FIRN_STORES)

# The target's FIRN_LINK property lists the other libraries that it needs, for install.cmake.
function(firn_add_library target type)
  add_library(${target} ${type})
  firn_target_defaults(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${firn_SOURCE_DIR}/include>)
  set(links fmt::fmt)
  foreach(part IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:firn_${part}_objects>)
    get_property(link TARGET firn_${part}_objects PROPERTY FIRN_LINK)
    list(APPEND links ${link})
  endforeach()
  list(REMOVE_DUPLICATES links)
  set_target_properties(${target} PROPERTIES FIRN_LINK "${links}")
  foreach(link IN LISTS links ITEMS Threads::Threads)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${link}>)
  endforeach()
endfunction()

# The one function that knows the stores by name is compiled twice: with none, and with all.
firn_add_objects(no_stores SOURCES ${firn_SOURCE_DIR}/src/lib/store/built_in_stores.cpp)
firn_add_objects(all_stores SOURCES ${firn_SOURCE_DIR}/src/lib/store/built_in_stores.cpp)

firn_add_library(firn_core STATIC ${core_parts} no_stores)
add_library(firn::core ALIAS firn_core)

set(all_parts ${core_parts} all_stores)
foreach(store IN LISTS stores)
  firn_add_library(firn_store_${store} STATIC store_${store})
  target_link_libraries(firn_store_${store} PUBLIC firn_core)
  add_library(firn::store_${store} ALIAS firn_store_${store})

  string(TOUPPER ${store} upper)
  target_compile_definitions(firn_all_stores_objects PRIVATE FIRN_WITH_${upper})
  list(APPEND all_parts store_${store})
endforeach()

firn_add_library(firn STATIC ${all_parts})
add_library(firn::firn ALIAS firn)

# Until 1.0 a minor release may change the ABI.
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
firn_add_library(firn_shared SHARED ${all_parts})
add_library(firn::shared ALIAS firn_shared)
set_target_properties(firn_shared PROPERTIES
  OUTPUT_NAME firn
  VERSION ${firn_VERSION}
  SOVERSION ${firn_VERSION_MAJOR}.${firn_VERSION_MINOR}
  LINK_DEPENDS ${exports})
# nodelete: the library's threads and fork handlers outlive a dlclose().
target_link_options(firn_shared PRIVATE
  LINKER:--version-script=${exports},-Bsymbolic-functions,--as-needed,-z,nodelete,-z,relro,-z,now)
if(FIRN_SANITIZE)
  set_target_properties(firn_shared PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  target_link_options(firn_shared PRIVATE LINKER:--no-undefined)
endif()
