"""A mock chat completions server with strict request validation, and builders for its events."""

import json
import re

from atlas_widgets.models import OpenAIModel

from .provider_server import KEY, ProviderServer, RequestRejectedError, require, require_image

DONE = b"data: [DONE]\n\n"


def create_delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def create_call_delta(name=None, arguments=None, **identity):
    function = {"name": name, "arguments": arguments}
    return create_delta(
        tool_calls=[{**identity, "function": {k: v for k, v in function.items() if v is not None}}]
    )


def complete_stream(*events, finish="stop"):
    return [*events, create_delta(finish), DONE]


class OpenAIServer(ProviderServer):
    def __init__(self):
        super().__init__()
        self.key = KEY

    def create_model(self, name="gpt-4o", **options):
        return OpenAIModel(name, **{"api_key": KEY, "base_url": f"{self.url}/v1", **options})

    @staticmethod
    def create_first_event(text):
        return create_delta(content=text)

    @staticmethod
    def create_text_stream(text):
        return complete_stream(create_delta(content=text))

    @staticmethod
    def create_call_stream(name, **args):
        return complete_stream(
            create_call_delta(name, json.dumps(args), index=0, id="call_0"), finish="tool_calls"
        )

    @staticmethod
    def create_usage_stream(text, input_tokens, output_tokens, is_truncated=False):
        usage_event = create_delta(content=text) | {
            "usage": {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
        }
        return complete_stream(usage_event, finish="length" if is_truncated else "stop")

    @staticmethod
    def get_token_limit(body):
        return body.get("max_tokens", body.get("max_completion_tokens"))

    @staticmethod
    def get_thinking_level(body):
        return body.get("reasoning_effort")

    @staticmethod
    def get_images(body):
        parts = (part for message in body["messages"] for part in _get_parts(message))
        urls = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
        return [re.fullmatch(r"data:(?P<mimeType>.+);base64,(?P<data>.+)", url).groupdict() for url in urls]

    def validate_request(self, request):
        authorization = request.headers.get("authorization")
        require(
            self.key is None or authorization == f"Bearer {self.key}",
            f"Incorrect API key: {authorization}",
            401,
        )
        require(request.path == "/v1/chat/completions", "Not found.", 404)
        require(request.body.get("tools") != [], "`tools` is too short.")
        for tool in request.body.get("tools", ()):
            require(tool["function"]["parameters"].get("type") == "object", "Invalid schema for a function.")
        limit = self.get_token_limit(request.body)
        require(
            limit is None or 0 < limit <= 65536, f"max_tokens is too large: {limit}. It is at most 65536."
        )
        for image in self.get_images(request.body):
            require_image(image["mimeType"], image["data"])
        messages = request.body["messages"]
        pending_call_ids, seen_ids, last_role = [], set(), None
        for message in messages:
            role = message["role"]
            require(message["content"] or message.get("tool_calls"), "A message is empty.")
            require(role != "system" or last_role is None, "The system message must be first.")
            for part in _get_parts(message):
                require(part[part["type"]], "A part is empty.")
                require(
                    part["type"] == "text" or role == "user", "Only the user's parts may be other than text."
                )
            if role == "tool":
                require(message["tool_call_id"] in pending_call_ids, "A result answers no call.")
                pending_call_ids.remove(message["tool_call_id"])
            else:
                require(not pending_call_ids, "A call has no result.")
                require(role != last_role, "Two neighbours have one role.")
            for call in message.get("tool_calls", ()):
                _check_call(call, seen_ids)
                pending_call_ids.append(call["id"])
            last_role = role
        require(not pending_call_ids and last_role in ("user", "tool"), "There is nothing to answer.")


def _get_parts(message):
    return message["content"] if isinstance(message["content"], list) else []


def _check_call(call, seen_ids):
    require(0 < len(call["id"]) <= 40 and call["id"] not in seen_ids, "A call's id is invalid or repeated.")
    seen_ids.add(call["id"])
    require(call["function"]["name"], "A call has no name.")
    try:
        require(isinstance(json.loads(call["function"]["arguments"]), dict), "Arguments must be an object.")
    except ValueError:
        raise RequestRejectedError("Arguments must be JSON.") from None
