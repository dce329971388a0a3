discern_library(server DEPS engine PACKAGES libzstd)

set(lab "${CMAKE_SOURCE_DIR}/lab")
set(bundle "${CMAKE_CURRENT_BINARY_DIR}/main.js" "${CMAKE_CURRENT_BINARY_DIR}/main.css")
file(GLOB_RECURSE lab_sources CONFIGURE_DEPENDS "${lab}/src/*")
add_custom_command(OUTPUT ${bundle}
    COMMAND "${lab}/node_modules/.bin/esbuild" src/main.tsx --bundle --minify --format=esm
            --target=es2022 --log-level=warning "--outdir=${CMAKE_CURRENT_BINARY_DIR}"
    WORKING_DIRECTORY "${lab}"
    DEPENDS ${lab_sources} "${lab}/package-lock.json"
    COMMENT "Building the lab's page")
# discern_embed takes only files that exist; Ninja replaces these, having no record of making them.
foreach(file IN LISTS bundle)
  if(NOT EXISTS "${file}")
    file(TOUCH "${file}")
  endif()
endforeach()
discern_embed(server PageFiles "${lab}/index.html" ${bundle})
