find_package(CURL REQUIRED)
firn_add_module(fetch SOURCES curl_client.cpp LINK CURL::libcurl)
