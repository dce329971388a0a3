discern_library(screen DEPS base model judge PACKAGES icu-uc icu-i18n libcrypto re2)
discern_embed(screen DataFiles rules.json weights/*)

add_executable(discern_screen_features EXCLUDE_FROM_ALL ../../training/features.cc)
target_link_libraries(discern_screen_features PRIVATE discern_screen)
