find_package(fmt REQUIRED)
discern_library(base PACKAGES libcrypto libxxhash icu-uc)
target_link_libraries(discern_base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(version.cc PROPERTIES
    COMPILE_DEFINITIONS DISCERN_VERSION="${PROJECT_VERSION}")
