"""The manual. It installs as `arena_manual`, so that a contest's site can show it."""
