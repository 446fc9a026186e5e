"""One file for each format of annotated text, and the parts that several of them share."""
