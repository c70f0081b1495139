"""Fine-tunes a planner on annotated episodes."""
