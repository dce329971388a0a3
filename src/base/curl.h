#pragma once

#include <curl/curl.h>

namespace discern {

// The functions of libcurl that we use, without their prefix. It and the thirty libraries under it
// would take a third of every process's start, and most hooks and verbs never need them.
class CurlLibrary {
  static void* Find(const char* name);

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare.
#define DISCERN_CURL_FUNCTION(name) \
  decltype(&curl_##name) name = reinterpret_cast<decltype(&curl_##name)>(Find("curl_" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  DISCERN_CURL_FUNCTION(easy_cleanup);
  DISCERN_CURL_FUNCTION(easy_escape);
  DISCERN_CURL_FUNCTION(easy_getinfo);
  DISCERN_CURL_FUNCTION(easy_init);
  DISCERN_CURL_FUNCTION(easy_reset);
  DISCERN_CURL_FUNCTION(easy_setopt);
  DISCERN_CURL_FUNCTION(easy_strerror);
  DISCERN_CURL_FUNCTION(free);
  DISCERN_CURL_FUNCTION(getdate);
  DISCERN_CURL_FUNCTION(global_init);
  DISCERN_CURL_FUNCTION(multi_add_handle);
  DISCERN_CURL_FUNCTION(multi_cleanup);
  DISCERN_CURL_FUNCTION(multi_info_read);
  DISCERN_CURL_FUNCTION(multi_init);
  DISCERN_CURL_FUNCTION(multi_perform);
  DISCERN_CURL_FUNCTION(multi_poll);
  DISCERN_CURL_FUNCTION(multi_remove_handle);
  DISCERN_CURL_FUNCTION(multi_wakeup);
  DISCERN_CURL_FUNCTION(slist_append);
  DISCERN_CURL_FUNCTION(slist_free_all);
  DISCERN_CURL_FUNCTION(url);
  DISCERN_CURL_FUNCTION(url_cleanup);
  DISCERN_CURL_FUNCTION(url_get);
  DISCERN_CURL_FUNCTION(url_set);
  DISCERN_CURL_FUNCTION(url_strerror);
#undef DISCERN_CURL_FUNCTION
};

// Loads the library on first use. If it is missing, ends the process as the system's loader would.
const CurlLibrary& Curl();

}  // namespace discern
