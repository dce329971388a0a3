discern_library(net DEPS base secrets PACKAGES libcurl icu-uc)
