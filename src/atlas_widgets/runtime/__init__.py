"""The agent loop, tool execution and conversation state. Nothing here depends on widgets."""
