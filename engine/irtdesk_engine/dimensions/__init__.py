"""Is it one ability or several? Exploration, and confirmatory models with several factors."""
