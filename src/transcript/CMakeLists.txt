discern_library(transcript DEPS base shell PACKAGES re2)
