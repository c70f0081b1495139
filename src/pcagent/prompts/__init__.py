"""Everything that is said to a model: the templates, and the messages built from them."""
