discern_library(compact DEPS base judge transcript PACKAGES re2)
