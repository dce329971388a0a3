discern_library(secrets DEPS base PACKAGES re2)
