cmake_minimum_required(VERSION 3.25)
project(discern VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-restrict>")

find_program(CCACHE ccache)
if(CCACHE)
  # A base directory lets every checkout of the project share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env "CCACHE_BASEDIR=${CMAKE_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
  set(CMAKE_C_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

# Found first: a later search for Threads would change flags and rebuild everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(GTest REQUIRED)
enable_testing()

include(cmake/library.cmake)
include(cmake/embed.cmake)

# The layers of ARCHITECTURE.md, lowest first. A folder may use only those of earlier layers.
set(DISCERN_LAYERS
    "base"
    "text secrets"
    "net store"
    "model extract shell"
    "judge index transcript"
    "screen search approve find route compact done"
    "pipeline"
    "engine"
    "rpc mcp hooks server setup"
    "cli")

set(DISCERN_LOWER_FOLDERS "")
file(GLOB folder_lists CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(layer IN LISTS DISCERN_LAYERS)
  separate_arguments(layer)
  set(added "")
  foreach(folder IN LISTS layer)
    if("${CMAKE_SOURCE_DIR}/src/${folder}/CMakeLists.txt" IN_LIST folder_lists)
      add_subdirectory(src/${folder})
      list(APPEND added ${folder})
    endif()
  endforeach()
  list(APPEND DISCERN_LOWER_FOLDERS ${added})
endforeach()

include(cmake/install.cmake)
include(cmake/deb.cmake)
