#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace discern::extract {

// The characters of a named reference that HTML5 added, such as "check"; libxml2 knows HTML 4's.
std::optional<std::string> Html5Entity(std::string_view name);

// Pages write `&#146;` for the character that windows-1252 has there, and browsers oblige.
std::string_view WithoutC1Control(std::string_view character);

}  // namespace discern::extract
