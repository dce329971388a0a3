discern_library(extract DEPS base PACKAGES libxml-2.0 icu-uc)
discern_embed(extract EntityFiles entities.txt)
discern_embed(extract ModelFiles content_model.bin)

add_executable(extract_signals EXCLUDE_FROM_ALL
               "${CMAKE_SOURCE_DIR}/training/extract/signals_main.cc")
target_link_libraries(extract_signals PRIVATE discern_extract)
