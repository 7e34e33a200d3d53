# Text as 384 numbers, by all-MiniLM-L6-v2
name: sentence-transformers/all-MiniLM-L6-v2
size: null
