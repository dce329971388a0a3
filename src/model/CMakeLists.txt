discern_library(model DEPS base PACKAGES icu-uc)
discern_embed(model CatalogueFiles catalogue/*.json)
