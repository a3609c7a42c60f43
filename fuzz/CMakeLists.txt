# A project of its own, for Clang: it compiles only the parsers, once for all targets.
cmake_minimum_required(VERSION 3.25)
project(firn_fuzz LANGUAGES CXX)

find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED)
find_library(cctz_library cctz REQUIRED)
find_library(re2_library re2 REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(src ${PROJECT_SOURCE_DIR}/../src)
include_directories(${src} ${src}/../include)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-gdwarf-4 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
# RapidJSON adds to the null pointer of an empty stack.
add_compile_options(-fno-sanitize=pointer-overflow)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB audit_input CONFIGURE_DEPENDS ${src}/input/*.cpp)
list(FILTER audit_input EXCLUDE REGEX "/(converting|input_file).cpp")
set(audit auditor cause line_map log_reader report rounding search text_index)
list(TRANSFORM audit REPLACE "(.+)" "${src}/tools/audit/\\1.cpp")
set(base lib/text/duration lib/text/error lib/text/strings lib/text/text_reader lib/text/time
         lib/id/id lib/id/layout lib/id/layout_text lib/id/worker_set lib/platform/system
         lib/platform/no_throw lib/store/built_in_stores lib/store/record_fields lib/store/store_url lib/registry/records
         server/http/request server/http/route)
list(APPEND base lib/id/crockford lib/pulse/pulse lib/uuid/uuid lib/uuid/uuid_text)
list(TRANSFORM base REPLACE "(.+)" "${src}/\\1.cpp")

include(../cmake/store_list.cmake)
firn_write_store_list(no_stores.cpp)

add_library(parsers STATIC ${PROJECT_BINARY_DIR}/no_stores.cpp
  ${base} ${audit} ${audit_input} ${src}/tools/audit/id_index.cpp)
# Its loops are long whatever the input, and tracing them would take most of the time.
set_source_files_properties(${src}/tools/audit/id_index.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-sanitize=fuzzer-no-link,undefined")
set_source_files_properties(${base} PROPERTIES UNITY_GROUP base)
set_source_files_properties(${audit} ${audit_input} PROPERTIES UNITY_GROUP audit)
set_target_properties(parsers PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(parsers PUBLIC fmt::fmt OpenSSL::Crypto ${cctz_library} ${re2_library})

foreach(name audit layout request store text_form time)
  add_executable(${name}_fuzzer ${name}.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE parsers)
endforeach()
