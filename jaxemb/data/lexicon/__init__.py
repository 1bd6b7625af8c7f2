"""Which words are synonyms or antonyms, and the files that say so."""
