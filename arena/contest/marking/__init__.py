"""What comes back to people: feedback, and evidence for marks."""
