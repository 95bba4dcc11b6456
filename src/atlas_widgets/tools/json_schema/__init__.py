"""External JSON Schemas: those of MCP servers, remote agents and front ends."""
