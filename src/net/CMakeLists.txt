discern_library(net DEPS base secrets PACKAGES icu-uc)
