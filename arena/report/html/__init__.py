"""The report and the replay viewer as web pages."""
