discern_library(find DEPS base text secrets model judge index)
discern_embed(find VocabularyFiles vocabulary.txt)
