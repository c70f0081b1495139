"""Other tools' formats: episodes in, and training sets out."""
