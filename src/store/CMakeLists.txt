discern_library(store DEPS base secrets PACKAGES sqlite3 libzstd)
