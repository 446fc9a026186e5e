"""What a person should look at next: texts to label, and labels to mend."""
