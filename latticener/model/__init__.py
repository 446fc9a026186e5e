"""A model: its features, its trunk and head in torch and in arrays, and its folder."""
