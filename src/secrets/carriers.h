#pragma once

#include <string_view>
#include <vector>

#include "secrets/finding.h"

// Places that hold a credential by position rather than by name. Each function is a rule of the
// detector: it looks at its anchor at `at`, appends what it finds, and returns where it may next be
// called.
namespace discern::secrets {

// `scheme://user:password@host`, `https://token@host`.
size_t FindUrlPassword(std::string_view text, size_t at, std::vector<Finding>& findings);
// `?sig=…`, `&X-Amz-Signature=…`.
size_t FindSignedUrl(std::string_view text, size_t at, std::vector<Finding>& findings);
// Go's `user:password@tcp(host)`, a line of `.pgpass`, Oracle's `thin:user/password@host`.
size_t FindDsnPassword(std::string_view text, size_t at, std::vector<Finding>& findings);
// `Bearer …`, `Basic …`, and any other scheme after `Authorization`.
size_t FindAuthorization(std::string_view text, size_t at, std::vector<Finding>& findings);
// The session cookies of a `Cookie` or `Set-Cookie` header.
size_t FindCookies(std::string_view text, size_t at, std::vector<Finding>& findings);
// `IDENTIFIED BY '…'`.
size_t FindSqlPassword(std::string_view text, size_t at, std::vector<Finding>& findings);
// `auth=("user", "…")`, `BasicAuth("user", "…")`.
size_t FindAuthPair(std::string_view text, size_t at, std::vector<Finding>& findings);
// `mysql -p…`, `curl -u user:…` and other short flags that take a password.
size_t FindCommandPassword(std::string_view text, size_t at, std::vector<Finding>& findings);
// The unmarked secret key that follows an AWS access key.
size_t FindAwsSecret(std::string_view text, size_t at, std::vector<Finding>& findings);

}  // namespace discern::secrets
