discern_library(done DEPS base transcript PACKAGES re2)
