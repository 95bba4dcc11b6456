"""The request features that a Gemini model may reject, after which requests omit them."""

NO_THINKING_LEVEL = "no thinking level"
NO_THINKING = "no thinking"
