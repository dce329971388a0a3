#pragma once

#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/result.h"

namespace discern::extract {

// Runs `pdftotext`. Fails with kUnavailable when it is not installed, and with kInvalid for a
// damaged or locked PDF.
Result<std::string> PdfToText(std::string_view pdf, const Deadline& deadline);

}  // namespace discern::extract
