# firn_embed(TARGET NAME FILE) compiles FILE into TARGET, again whenever the file changes:
#
#   #include "embedded/NAME.hpp"
#   std::string_view text = firn::embedded::NAME;
#
# Call it in the directory that made TARGET. At build time this file runs as a script.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} hex HEX)
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  string(REPEAT "." 48 line)
  string(REGEX REPLACE "(${line})" "\\1\"\n    \"" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "\\\\x\\1" escaped "${hex}")
  file(WRITE ${OUTPUT}
    "#include \"embedded/${NAME}.hpp\"\n\n"
    "constinit const std::string_view firn::embedded::${NAME}{\n    \"${escaped}\",\n    ${size}};\n")
  return()
endif()

include_guard(GLOBAL)

function(firn_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${target}_files)
  set(source ${root}/embedded/${name}.cpp)

  file(CONFIGURE OUTPUT ${root}/embedded/${name}.hpp @ONLY CONTENT [[
#pragma once

#include <string_view>

namespace firn::embedded {
extern const std::string_view @name@;
}
]])
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${source} -DNAME=${name}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${file}"
    VERBATIM)
  set_source_files_properties(${source} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(${target} PRIVATE ${source})
  target_include_directories(${target} PRIVATE ${root})
endfunction()

# firn_embed_page(TARGET PAGE) joins the sources in web/PAGE/, and embeds them as PAGE_page.
function(firn_embed_page target page)
  set(web ${firn_SOURCE_DIR}/web)
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${page}.html)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/join_page.cmake)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/${page}/* ${web}/shared/*)
  add_custom_command(OUTPUT ${joined}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${web}/${page}/index.html -DOUTPUT=${joined} -P ${script}
    DEPENDS ${sources} ${script}
    COMMENT "Joining web/${page}"
    VERBATIM)
  firn_embed(${target} ${page}_page ${joined})
endfunction()
