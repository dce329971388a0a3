#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/call.h"
#include "pipeline/fetch.h"
#include "pipeline/working_set.h"

namespace discern::engine {

// How a verb names standard input. Not "-": under `discern call`, that would swallow the requests.
inline constexpr std::string_view kStandardInputName = "<standard input>";

// A source that the caller's interface may read.
struct Source {
  enum class Kind : uint8_t { kUrl, kFile, kStandardInput };
  Kind kind = Kind::kUrl;
  std::string address;         // a whole URL or an absolute path
  bool named_by_user = false;  // a URL that the user typed
};

// Tells a URL, which may lack its scheme, from a path. MCP and HTTP callers may name only URLs, and
// a host only files of its project.
Result<Source> ResolveSource(const Call& call, std::string_view text);

// The source's text, not yet screened. A private or local URL is read if the user typed or allowed
// it; where the host can ask them, it does.
Result<pipeline::Loaded> LoadSource(Call& call, const Source& source,
                                    pipeline::Rendition rendition);

// Whether the user's having typed `source` still vouches for the page it led to.
bool IsStillNamed(const Source& source, std::string_view final_url);

// For `search --deep`. Fails only on bad settings or when cancelled.
Status ReadInFull(Call& call, pipeline::WorkingSet& set);

}  // namespace discern::engine
