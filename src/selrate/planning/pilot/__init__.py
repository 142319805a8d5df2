"""Planning from pilot data, allowing for the error of the pilot's estimates."""
