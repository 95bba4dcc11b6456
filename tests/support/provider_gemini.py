"""A mock Gemini API server with strict request validation, and builders for its events."""

import re
from base64 import b64encode, urlsafe_b64decode

from atlas_widgets.models import GeminiModel

from .provider_server import KEY, ProviderServer, require, require_image

SKIP_SIGNATURE = b"skip_thought_signature_validator"


def add_signature(part, label):
    # The leading bytes encode differently in standard and URL-safe base64.
    return {**part, "thoughtSignature": b64encode(b"\xfb\xff\xfe" + label.encode()).decode()}


def get_signature(part):
    return urlsafe_b64decode(part.get("thoughtSignature", ""))


def create_call_part(name, call_id=None, /, **args):
    return {"functionCall": {"name": name, "args": args, **({"id": call_id} if call_id else {})}}


def create_event(*parts, finish=None, **usage):
    candidate = {"content": {"role": "model", "parts": list(parts)}} if parts else {}
    if finish:
        candidate["finishReason"] = finish
    return {"candidates": [candidate], **({"usageMetadata": usage} if usage else {})}


def _remove_signature(part):
    return {name: value for name, value in part.items() if name != "thoughtSignature"}


class GeminiServer(ProviderServer):
    def __init__(self):
        super().__init__()
        self.needs_signatures = True
        self._signed_parts = {}
        self._call_ids = {None}

    def create_model(self, name="gemini-4-hydrogen", **options):
        return GeminiModel(name, **{"api_key": KEY, "base_url": self.url, **options})

    @staticmethod
    def create_first_event(text):
        return create_event({"text": text})

    @staticmethod
    def create_text_stream(text):
        return [create_event({"text": text}, finish="STOP")]

    @staticmethod
    def create_call_stream(name, **args):
        return [create_event(add_signature(create_call_part(name, **args), f"{name}{args}"), finish="STOP")]

    @staticmethod
    def create_usage_stream(text, input_tokens, output_tokens, is_truncated=False):
        finish = "MAX_TOKENS" if is_truncated else "STOP"
        return [
            create_event(
                {"text": text},
                finish=finish,
                promptTokenCount=input_tokens,
                candidatesTokenCount=output_tokens,
            )
        ]

    @staticmethod
    def get_token_limit(body):
        return body.get("generationConfig", {}).get("maxOutputTokens")

    @staticmethod
    def get_thinking_level(body):
        config = body["generationConfig"].get("thinkingConfig", {})
        return config.get("thinking_level", config.get("thinkingLevel", "")).lower() or None

    @staticmethod
    def get_images(body):
        parts = (part for content in body["contents"] for part in content["parts"])
        return [part["inlineData"] for part in parts if "inlineData" in part]

    def record_sent_event(self, event):
        for candidate in event.get("candidates", ()):
            for part in candidate.get("content", {}).get("parts", ()):
                self._call_ids.add(part.get("functionCall", {}).get("id"))
                if signature := get_signature(part):
                    self._signed_parts[signature] = _remove_signature(part)

    def validate_request(self, request):
        require(request.headers.get("x-goog-api-key") == KEY, "API key not valid.")
        route = re.fullmatch(r"/(v1|v1beta)/models/([\w.-]+):streamGenerateContent\?alt=sse", request.path)
        require(route and (route[1] == "v1beta" or not route[2].endswith("-latest")), "Not found.", 404)
        for tool in request.body.get("tools", ()):
            require(tool.get("functionDeclarations"), "A tool has no functions.")
            for function in tool["functionDeclarations"]:
                require("parameters" not in function, "`parameters` does not take JSON Schema.")
                schema = function.get("parametersJsonSchema") or function["parameters_json_schema"]
                require(schema.get("type") == "object", "The parameters must be an object.")
        for part in request.body.get("systemInstruction", {}).get("parts", ()):
            require(part.get("text"), "The system instruction is empty.")
        limit = self.get_token_limit(request.body)
        require(
            limit is None or 0 < limit <= 65536,
            f"maxOutputTokens is {limit}; the range is 1 (inclusive) to 65537 (exclusive).",
        )
        for image in self.get_images(request.body):
            require(image.keys() == {"mimeType", "data"}, "Unknown field in inline data.")
            require(image["mimeType"] != "image/gif", "Unsupported MIME type: image/gif")
            require_image(image["mimeType"], image["data"])
        contents = request.body["contents"]
        require(contents and contents[-1]["role"] == "user", "The last turn must be the user's.")
        for previous_turn, content in zip([{"role": None, "parts": []}, *contents], contents, strict=False):
            self._check_turn(previous_turn, content)

    def _check_turn(self, previous_turn, content):
        require(content.get("parts"), "A turn has no parts.")
        for part in content["parts"]:
            require(any(part.values()), "A part is empty.")
            if (signature := get_signature(part)) not in (b"", SKIP_SIGNATURE):
                require(self._signed_parts.get(signature) == _remove_signature(part), "Corrupted signature.")
        if calls := [part for part in content["parts"] if "functionCall" in part]:
            require(previous_turn["role"] == "user", "A call must follow a user turn or a result.")
            require(get_signature(calls[0]) or not self.needs_signatures, "The first call has no signature.")
        requested_calls, completed_calls = (
            _get_call_identities(previous_turn, "functionCall"),
            _get_call_identities(content, "functionResponse"),
        )
        require(requested_calls == completed_calls, "Each call needs its result in the next turn.")
        require(all(call_id in self._call_ids for _, call_id in requested_calls), "Unknown call id.")


def _get_call_identities(content, kind):
    return [(part[kind]["name"], part[kind].get("id")) for part in content["parts"] if kind in part]
