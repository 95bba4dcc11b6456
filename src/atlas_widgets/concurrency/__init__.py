"""Where code runs: the core event loop, loops for users' coroutines, threads and the main thread."""
