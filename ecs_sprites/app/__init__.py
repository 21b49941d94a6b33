"""Running a game: the scene stack, the fixed-step loop and the window."""
