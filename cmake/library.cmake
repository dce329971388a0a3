# discern_library(NAME [DEPS folder...] [PACKAGES pkg-config-name...] [LIBS target...])
#
# Makes discern_NAME from the folder's *.cc, and the test program discern_NAME_test from its
# *_test.cc. DEPS are other folders of src/, and must lie in a lower layer.
function(discern_library name)
  cmake_parse_arguments(ARG "" "" "DEPS;PACKAGES;LIBS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")

  set(target discern_${name})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC "${CMAKE_SOURCE_DIR}/src")
  foreach(folder IN LISTS ARG_DEPS)
    if(NOT folder IN_LIST DISCERN_LOWER_FOLDERS)
      message(FATAL_ERROR "src/${name} may not use src/${folder}: it is not in a lower layer")
    endif()
    target_link_libraries(${target} PUBLIC discern_${folder})
  endforeach()
  foreach(package IN LISTS ARG_PACKAGES)
    pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET ${package})
    target_link_libraries(${target} PRIVATE PkgConfig::${package})
  endforeach()
  target_link_libraries(${target} PRIVATE ${ARG_LIBS})

  if(tests)
    add_executable(${target}_test EXCLUDE_FROM_ALL ${tests})
    # Unoptimised test bodies compile several times faster; the code under test stays optimised.
    target_compile_options(${target}_test PRIVATE -O0)
    target_link_libraries(${target}_test PRIVATE ${target} GTest::gmock GTest::gtest_main)
    discern_keep_registrations(${target}_test)
    add_dependencies(unit_tests ${target}_test)
    add_test(NAME ${name} COMMAND ${target}_test --gtest_brief=1
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
endfunction()

# Operations and verbs register themselves, so nothing names their object files to the linker.
function(discern_keep_registrations program)
  set_target_properties(${program} PROPERTIES
      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,discern_engine,discern_cli")
endfunction()

add_custom_target(unit_tests)
