discern_library(model DEPS base net PACKAGES icu-uc libcrypto)
discern_embed(model CatalogueFiles catalogue/*.json)
