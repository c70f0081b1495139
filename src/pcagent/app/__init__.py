"""What every front door calls: settings, and the parts put together."""
