"""The thesaurus stage: read the evidence in a text, and fit the ranker to it."""
