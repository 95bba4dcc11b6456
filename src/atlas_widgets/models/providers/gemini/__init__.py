"""Gemini, through google-genai. Only `model` may be imported before the SDK is needed."""
