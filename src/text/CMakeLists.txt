discern_library(text DEPS base PACKAGES icu-uc LIBS stemmer)
