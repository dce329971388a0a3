# discern_embed(FOLDER FUNCTION GLOB...)
#
# Compiles the matching files into discern_FOLDER, sorted by name, behind
#   std::span<const EmbeddedFile> discern::FOLDER::FUNCTION();
# which the folder declares itself.
function(discern_embed folder function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(blobs "")
  set(entries "")
  set(count 0)
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME)
    set(symbol "discern_${folder}_${function}_${count}")
    string(APPEND blobs "DISCERN_INCLUDE_FILE(${symbol}, \"${file}\");\n")
    string(APPEND entries "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    math(EXPR count "${count} + 1")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cc")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <array>

#include "base/embedded.h"

@blobs@
namespace discern::@folder@ {
std::span<const EmbeddedFile> @function@() {
  static const std::array<EmbeddedFile, @count@> files = {{
@entries@  }};
  return files;
}
}
]])
  target_sources(discern_${folder} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${files}")
endfunction()
