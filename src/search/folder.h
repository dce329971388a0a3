#pragma once

#include <memory>

#include "base/files.h"
#include "search/provider.h"

namespace discern::search {

// Searches the text, Markdown, HTML and PDF files under `folder`, as git would list them, and
// returns the best ones whole. Freshness goes by a file's last change when it states no date;
// domain lists do not apply. The index is kept under `cache`, or nowhere if that is empty, and is
// brought up to date by every search. A folder with no readable document is an error.
std::unique_ptr<Provider> MakeFolderProvider(Path folder, Path cache);

}  // namespace discern::search
