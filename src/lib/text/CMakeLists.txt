firn_add_core_part(text
  SOURCES error.cpp strings.cpp text_reader.cpp time.cpp duration.cpp version.cpp
  LINK ${FIRN_CCTZ_LIBRARY})
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS FIRN_VERSION="${PROJECT_VERSION}")
