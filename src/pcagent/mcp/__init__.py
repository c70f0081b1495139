"""The server through which an assistant works a desktop, over the Model Context Protocol."""
