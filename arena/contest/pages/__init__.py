"""The public pages, which the static site and the server share."""
