"""Records a person at work."""
