"""Scores planners and grounders: tasks with their checks, next-action accuracy, and labelled scenes."""
