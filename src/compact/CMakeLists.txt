discern_library(compact DEPS base index judge transcript PACKAGES re2)
