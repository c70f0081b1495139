"""Works on pixels: OCR, patch matching, differences between frames, and marks drawn on them."""
