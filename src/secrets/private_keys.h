#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "secrets/finding.h"

// Each Find function is a rule of the detector: it looks at its anchor at `at`, appends what it
// finds, and returns where it may next be called.
namespace discern::secrets {

// A PEM, OpenSSH, PGP or PuTTY key. A block as it lies in a file is one finding. Where a tool has
// put line numbers or diff marks between the lines, each line is a finding of its own: restoring
// the whole would write those marks into the file.
size_t FindPrivateKey(std::string_view text, size_t at, std::vector<Finding>& findings);
// The last lines of a key whose first line was cut off, as by `tail`.
size_t FindKeyTail(std::string_view text, size_t at, std::vector<Finding>& findings);
// A PEM key that is itself in base64, as in Kubernetes files.
size_t FindEncodedPrivateKey(std::string_view text, size_t at, std::vector<Finding>& findings);

// The encoded lines of a key found whole; none for any other value.
std::vector<std::string_view> PrivateKeyLines(std::string_view value);

// The bytes that `text` encodes, up to the first character that is not base64.
std::string DecodeBase64(std::string_view text);

}  // namespace discern::secrets
