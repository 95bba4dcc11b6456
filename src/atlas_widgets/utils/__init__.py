"""General helpers that do not depend on conversations: JSON, data frames, files and HTTP."""
