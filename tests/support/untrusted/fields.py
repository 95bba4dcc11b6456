"""Values generated from JSON Schemas, so that new fields are covered without changing the tests."""

from pydantic import TypeAdapter

from atlas_widgets.ui.components.component import CATALOG, CustomComponent


def create_markup(url):
    """Return injection markup. The active content comes first, because some fields are truncated."""
    return (
        f"""MARK"'><img src={url}/img onerror=ran() data-escaped>"""
        "</script></style></textarea></title></iframe></details><script>ran()</script>"
        f"<style>*{{background:url({url}/css)}}</style><link rel=stylesheet href={url}/sheet>"
        f"<a href=javascript:ran() style=background:url({url}/style)>tag</a> <svg onload=ran()></svg> "
        f"![picture]({url}/markdown) [link](javascript:ran())"
    )


def to_json_pointer(key):
    return "/" + key.replace("~", "~0").replace("/", "~1")


def create_hostile_object(text):
    """Return an object whose own `toString` key makes JavaScript string coercion throw."""
    return {text: text, "toString": text, "rows": [{text: {text: text}}, {"other": 1}]}


class SchemaExampleGenerator:
    """Generates schema examples with `text` in every string.

    `fixed` maps properties and named types that have constraints beyond their schemas to valid values.
    If `keeps_enums` is false, an enum yields its first value and then `text`.
    """

    def __init__(self, text, fixed=None, *, keeps_enums=True):
        self.text, self.fixed, self.keeps_enums = text, fixed or {}, keeps_enums

    def generate_examples(self, annotation):
        """Return examples of `annotation` that each set every property and together cover all variants."""
        schema = TypeAdapter(annotation).json_schema()
        self._definitions = schema.get("$defs", {})
        return self._generate_values(schema)

    def _generate_values(self, schema):
        text = self.text
        match schema:
            case {"$ref": reference}:
                name = reference.rpartition("/")[2]
                return self.fixed.get(name) or self._generate_values(self._definitions[name])
            case {"anyOf": options} | {"oneOf": options}:
                return [value for option in options for value in self._generate_values(option)]
            case {"const": value}:
                return [value]
            case {"enum": values}:
                return values if self.keeps_enums else [values[0], text]
            case {"properties": properties}:
                columns = {
                    name: self.fixed.get(name) or self._generate_values(part)
                    for name, part in properties.items()
                }
                count = max(map(len, columns.values()), default=1)
                return [
                    {name: column[n % len(column)] for name, column in columns.items()} for n in range(count)
                ]
            case {"type": "array"}:
                return [self._generate_values(schema.get("items", {}))]
            case {"type": "object", "additionalProperties": dict(values)}:
                return [{text: value} for value in self._generate_values(values)]
            case {"type": "string"}:
                return [text]
            case {"type": "integer" | "number"}:
                return [1]
            case {"type": "boolean"}:
                return [False, True]
            case {"type": "null"}:
                return []
        return [create_hostile_object(text)]


def create_components(text, *, keeps_rules=True):
    """Return an example of every variant of every built-in component, for `create_surface`."""
    fixed = {
        "Binding": [{"path": "/bound"}],
        "Call": [{"call": "formatString", "args": {"value": {"path": "/bound"}}}],
        "Template": [{"path": "/rows", "componentId": text}],
        "RunFunction": [{"functionCall": {"call": "openUrl", "args": {"url": text}}}],
        "Rows": [[create_hostile_object(text), {text: 2}], {"path": "/rows"}],
    }
    generator = SchemaExampleGenerator(
        text, fixed | {"currency": ["EUR"]} if keeps_rules else fixed, keeps_enums=False
    )
    return [
        example | {"component": name}
        for name, kind in CATALOG.items()
        if not issubclass(kind, CustomComponent)
        for example in generator.generate_examples(kind)
    ]


def create_surface(text, parts):
    """Return A2UI messages for `parts`. `text` is also the surface ID and the ID of each part's child."""
    parts = [part | {"id": f"{number}{text}"} for number, part in enumerate(parts)]
    root = {"id": "root", "component": "Column", "children": [part["id"] for part in parts]}
    child = {"id": text, "component": "Text", "text": text}
    theme = dict.fromkeys(["primaryColor", "iconUrl", "agentDisplayName", text], text)
    bodies = {
        "createSurface": {"catalogId": text, "theme": theme},
        "updateComponents": {"components": [root, child, *parts]},
        "updateDataModel": {"path": "/", "value": create_hostile_object(text) | {"bound": text}},
    }
    return [{"version": "v0.9", kind: {"surfaceId": text, **body}} for kind, body in bodies.items()]


def create_state(text, stop_count):
    labels = dict.fromkeys(["name", "kind", "day", "time", "note", "category", "approximate", text], text)
    located_stops = [labels | {"lat": 40 + number / 10, "lng": number % 7} for number in range(stop_count)]
    invalid_stops = [labels | {"lat": text, "lng": text}, {name: {"toString": text} for name in labels}, text]
    return create_hostile_object(text) | {
        "itinerary": {"title": text, "note": text, "stops": located_stops + invalid_stops}
    }
