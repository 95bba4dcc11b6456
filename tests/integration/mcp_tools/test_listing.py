import pytest

from atlas_widgets import Agent
from atlas_widgets.errors import ValidationError
from atlas_widgets.tools.mcp import McpServerError, mcp_tools

from .servers import create_custom_server, run_tool


def test_every_page_is_read():
    with mcp_tools(create_custom_server(*"abcde", page_size=2)) as tools:
        assert [tool.name for tool in tools] == list("abcde")


def test_a_list_is_bounded():
    with pytest.raises(McpServerError, match="had not ended after 100 pages"):
        mcp_tools(create_custom_server("a", is_endless=True))
    with pytest.raises(McpServerError, match="over 1,000 tools"):
        mcp_tools(create_custom_server(*(f"t{n}" for n in range(1_001))))


def test_names_that_a_provider_would_refuse_are_mapped_and_mapped_back():
    server_names = ["files.read", "3d/view", "x" * 70 + "a", "x" * 70 + "b"]
    with mcp_tools(create_custom_server(*server_names), trusted=["files.read"]) as tools:
        names = [tool.name for tool in tools]
        assert names[:2] == ["files_read", "_3d_view"]
        assert [run_tool(tools, name).result["name"] for name in names] == server_names
        assert [tool.approval is None for tool in tools] == [True, False, False, False]


def test_a_name_collision_within_a_server_is_resolved_by_only():
    server = create_custom_server("a.b", "a_b")
    with pytest.raises(ValidationError, match=r"'a\.b' and 'a_b' would both be named a_b"):
        mcp_tools(server)
    with mcp_tools(server, only=["a.b"]) as tools:
        assert run_tool(tools, "a_b").result["name"] == "a.b"


def test_a_name_collision_between_servers_is_resolved_by_a_prefix():
    server = create_custom_server("find")
    with mcp_tools(server) as one, mcp_tools(server) as two, mcp_tools(server, prefix="web_") as three:
        with pytest.raises(ValidationError, match=r"two tools named find.*prefix="):
            Agent("a", tools=[one, two])
        assert list(Agent("a", tools=[one, three]).get_tools_by_name()) == ["find", "web_find"]
