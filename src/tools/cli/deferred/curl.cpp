#include <curl/curl.h>

#include <cstdarg>

#include "tools/cli/deferred/deferred.hpp"

#undef curl_easy_getinfo
#undef curl_easy_setopt

constexpr const char* libcurl = "libcurl.so.4";

FIRN_DEFER(libcurl, CURLcode, curl_global_init, (long flags), (flags))
FIRN_DEFER(libcurl, CURL*, curl_easy_init, (), ())
FIRN_DEFER(libcurl, void, curl_easy_cleanup, (CURL * curl), (curl))
FIRN_DEFER(libcurl, CURLcode, curl_easy_perform, (CURL * curl), (curl))
FIRN_DEFER(libcurl, const char*, curl_easy_strerror, (CURLcode code), (code))
FIRN_DEFER(libcurl, void, curl_free, (void* p), (p))
FIRN_DEFER(libcurl, time_t, curl_getdate, (const char* p, const time_t* unused), (p, unused))
FIRN_DEFER(libcurl, curl_slist*, curl_slist_append, (curl_slist * list, const char* data),
           (list, data))
FIRN_DEFER(libcurl, void, curl_slist_free_all, (curl_slist * list), (list))
FIRN_DEFER(libcurl, CURLU*, curl_url, (), ())
FIRN_DEFER(libcurl, void, curl_url_cleanup, (CURLU * handle), (handle))
FIRN_DEFER(libcurl, CURLUcode, curl_url_set,
           (CURLU * handle, CURLUPart what, const char* part, unsigned flags),
           (handle, what, part, flags))

// Later versions of libcurl make this handle const.
template <typename Url, typename... Rest>
Url handle_type_of(CURLUcode (*)(Url, Rest...));
using UrlToRead = decltype(handle_type_of(curl_url_get));
FIRN_DEFER(libcurl, CURLUcode, curl_url_get,
           (UrlToRead handle, CURLUPart what, char** part, unsigned flags),
           (handle, what, part, flags))

CURLcode curl_easy_getinfo(CURL* curl, CURLINFO info, ...) {
  FIRN_REAL(libcurl, curl_easy_getinfo);
  va_list rest;
  va_start(rest, info);
  void* const target = va_arg(rest, void*);
  va_end(rest);
  return real(curl, info, target);
}

// An option's number tells the type of its value.
CURLcode curl_easy_setopt(CURL* curl, CURLoption option, ...) {
  FIRN_REAL(libcurl, curl_easy_setopt);
  const int type = option / CURLOPTTYPE_OBJECTPOINT * CURLOPTTYPE_OBJECTPOINT;
  va_list rest;
  va_start(rest, option);
  // NOLINTBEGIN(bugprone-branch-clone): long and curl_off_t differ on 32-bit systems.
  const CURLcode code = type == CURLOPTTYPE_LONG    ? real(curl, option, va_arg(rest, long))
                        : type == CURLOPTTYPE_OFF_T ? real(curl, option, va_arg(rest, curl_off_t))
                                                    : real(curl, option, va_arg(rest, void*));
  // NOLINTEND(bugprone-branch-clone)
  va_end(rest);
  return code;
}
