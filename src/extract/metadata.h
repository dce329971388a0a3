#pragma once

#include <string>
#include <string_view>

#include "extract/page.h"

namespace discern::extract {

// What a page says about itself, in its address, <meta> tags and JSON-LD. Any part may be empty.
struct Metadata {
  std::string title;      // without the site's name
  std::string published;  // "2026-08-18"
  std::string description;
  std::string base_url;
  std::string refresh_url;  // from <meta http-equiv="refresh">
  bool is_article = false;
  bool is_discussion = false;
  bool is_product = false;
  bool is_collection = false;
  bool is_documentation = false;
  bool is_home = false;
};

Metadata FindMetadata(const Page& page, std::string_view url);

}  // namespace discern::extract
