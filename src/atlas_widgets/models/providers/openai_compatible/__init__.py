"""Servers that implement OpenAI's chat completions protocol. Only `client` imports the SDK."""
