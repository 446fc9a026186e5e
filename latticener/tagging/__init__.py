"""What users tag with: `Tagger`, and its way from texts to entities and explanations."""
