"""Private. Work on pixels: differences between frames, and marks drawn on them."""
