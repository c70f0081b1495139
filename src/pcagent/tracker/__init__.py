"""Private. Records a person at work."""
