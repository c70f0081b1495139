"""Does a task: the loop, and the planners that drive it."""
