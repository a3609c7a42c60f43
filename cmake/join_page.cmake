# Joins a page's sources into one file that needs no other:
#
#   cmake -DINPUT=web/dashboard/index.html -DOUTPUT=dashboard.html -P cmake/join_page.cmake
#
# In the HTML, these two forms give way to the files that they name:
#
#   <link rel="stylesheet" href="PATH">
#   <script type="module" src="PATH"></script>
#
# Scripts are ordinary modules, and each keeps a scope of its own. They may use these forms, at the
# start of a line. Any other import or export, or a cycle of imports, stops the build.
#
#   import { a, b } from './PATH';
#   export const | function | async function | class NAME

cmake_minimum_required(VERSION 3.25)

function(read_source file result)
  file(READ "${file}" text)
  # These would end the element early, or mislead the server, which hashes each element.
  if(text MATCHES "</?(script|style)|<!--")
    message(FATAL_ERROR "${file} holds '${CMAKE_MATCH_0}', which cannot stand inside a page")
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Adds FILE to the global property `script`, once, after all that it imports.
# RESULT names the constant that holds its exports.
function(add_module file importers result)
  cmake_path(NORMAL_PATH file)
  cmake_path(GET file PARENT_PATH directory)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${sources}" OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER "${name}" constant)
  set(${result} ${constant} PARENT_SCOPE)
  if(file IN_LIST importers)
    message(FATAL_ERROR "${file} imports itself, through ${importers}")
  endif()
  get_property(added GLOBAL PROPERTY modules)
  if(file IN_LIST added)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY modules "${file}")

  read_source("${file}" text)
  string(PREPEND text "\n")
  while(text MATCHES "\nimport ({[A-Za-z0-9_, \n]*}) from '(\\.[^']*)';")
    set(statement "${CMAKE_MATCH_0}")
    set(names "${CMAKE_MATCH_1}")
    if(names MATCHES " as ")
      message(FATAL_ERROR "${file} renames an import: ${names}")
    endif()
    string(REGEX REPLACE ".*'(.*)';" "\\1" path "${statement}")
    add_module("${directory}/${path}" "${importers};${file}" imported)
    string(REPLACE "${statement}" "\nconst ${names} = ${imported};" text "${text}")
  endwhile()

  set(export "\nexport ((const|function|async function|class) ([A-Za-z0-9_]+))")
  string(REGEX MATCHALL "${export}" exports "${text}")
  list(TRANSFORM exports REPLACE "${export}" "\\3")
  list(JOIN exports ", " exports)
  string(REGEX REPLACE "${export}" "\n\\1" text "${text}")
  if(text MATCHES "\n((import|export) [^\n]*)")
    message(FATAL_ERROR "${file} has a form that cannot be joined: ${CMAKE_MATCH_1}")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY script
    "const ${constant} = (() => {${text}\nreturn { ${exports} };\n})();\n\n")
endfunction()

cmake_path(ABSOLUTE_PATH INPUT NORMALIZE)
cmake_path(GET INPUT PARENT_PATH page_directory)
cmake_path(GET page_directory PARENT_PATH sources)
file(READ "${INPUT}" page)

while(page MATCHES "<link rel=\"stylesheet\" href=\"([^\"]*)\">")
  set(element "${CMAKE_MATCH_0}")
  read_source("${page_directory}/${CMAKE_MATCH_1}" style)
  string(REPLACE "${element}" "<style>\n${style}</style>" page "${page}")
endwhile()

if(page MATCHES "<script type=\"module\" src=\"([^\"]*)\"></script>")
  set(element "${CMAKE_MATCH_0}")
  add_module("${page_directory}/${CMAKE_MATCH_1}" "" main)
  get_property(script GLOBAL PROPERTY script)
  string(REPLACE "${element}" "<script type=\"module\">\n${script}</script>" page "${page}")
endif()

if(page MATCHES "<script[^>]* src=[^>]*>|<link[^>]*stylesheet[^>]*>")
  message(FATAL_ERROR "${INPUT} has an element that cannot be joined: ${CMAKE_MATCH_0}")
endif()
file(WRITE "${OUTPUT}" "${page}")
